"""Java, compiled by a JVM that is kept warm."""

from falsework.languages.java import leetcode, runtime
from falsework.languages.java.java_types import JAVA
from falsework.languages.native.language import NativeLanguage


class Java(NativeLanguage):
    name = "java"
    title = "Java"
    suffixes: tuple[str, ...] = (".java",)
    dialect = JAVA

    compile = staticmethod(runtime.compile_program)
    run = staticmethod(runtime.run)
    caller = staticmethod(leetcode.caller)
    submit = staticmethod(runtime.submit)
    run_tests = staticmethod(runtime.run_tests)
