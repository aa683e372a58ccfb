"""Running Python programs in the sandbox."""


def compile_program(*args):
    raise NotImplementedError


run = run_many = run_script = compile_program
