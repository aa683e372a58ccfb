"""Java, compiled by a JVM that is kept warm."""

from falsework.core.behaviour import Behaviour
from falsework.core.signature import Signature
from falsework.core.task import Script
from falsework.languages.java import runtime
from falsework.languages.java.java_types import JAVA
from falsework.languages.native.language import NativeLanguage
from falsework.languages.protocol import Conditions
from falsework.sandbox import Sandbox


class Java(NativeLanguage):
    name = "java"
    title = "Java"
    suffixes: tuple[str, ...] = (".java",)
    dialect = JAVA

    compile = staticmethod(runtime.compile_program)
    run = staticmethod(runtime.run)

    def run_script(
        self, sandbox: Sandbox, code: str, entry: Signature, script: Script, conditions: Conditions
    ) -> Behaviour:
        if self.is_own_test(script):
            return runtime.run_tests(sandbox, code, script.source, conditions)
        return super().run_script(sandbox, code, entry, script, conditions)
