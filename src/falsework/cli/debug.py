"""The `fix` and `check` commands."""

from falsework.cli import flags


def fix(
    file: flags.File,
    spec: flags.Spec = None,
    function: flags.Function = None,
    tests: flags.Tests = None,
    reference: flags.Reference = None,
    candidates: flags.Candidates = None,
    strategy: flags.Strategy = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    rounds: flags.Rounds = None,
    timeout: flags.Timeout = None,
    max_cost: flags.MaxCost = None,
    thorough: flags.Thorough = False,
    seed: flags.Seed = 0,
    no_sandbox: flags.NoSandbox = False,
    write: flags.Write = False,
    allow_rewrite: flags.AllowRewrite = False,
    hint: flags.Hint = False,
    emit_test: flags.EmitTest = None,
    as_json: flags.Json = False,
) -> None:
    """Repair a bug, and show how far the fix was checked."""
    from falsework.cli.driving import Delivery, drive

    drive(
        file,
        spec,
        Delivery(as_json, hint, emit_test, write, allow_rewrite),
        fixing=True,
        function=function,
        tests=tests,
        reference=reference,
        candidates=candidates or (),
        strategy=strategy,
        model=model,
        base_url=base_url,
        rounds=rounds,
        timeout=timeout,
        max_cost=max_cost,
        thorough=thorough,
        seed=seed,
        sandbox=not no_sandbox,
    )


def check(
    file: flags.File,
    spec: flags.Spec = None,
    function: flags.Function = None,
    tests: flags.Tests = None,
    reference: flags.Reference = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    timeout: flags.Timeout = None,
    max_cost: flags.MaxCost = None,
    thorough: flags.Thorough = False,
    seed: flags.Seed = 0,
    no_sandbox: flags.NoSandbox = False,
    emit_test: flags.EmitTest = None,
    as_json: flags.Json = False,
) -> None:
    """Look for an input on which the code fails. Edits nothing."""
    from falsework.cli.driving import Delivery, drive

    drive(
        file,
        spec,
        Delivery(as_json, emit_test=emit_test),
        fixing=False,
        function=function,
        tests=tests,
        reference=reference,
        model=model,
        base_url=base_url,
        timeout=timeout,
        max_cost=max_cost,
        thorough=thorough,
        seed=seed,
        sandbox=not no_sandbox,
    )
