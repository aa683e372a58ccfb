"""Java, compiled by a JVM that is kept warm."""

from falsework.languages.java import runtime
from falsework.languages.java.java_types import JAVA
from falsework.languages.native.language import NativeLanguage


class Java(NativeLanguage):
    name = "java"
    title = "Java"
    suffixes: tuple[str, ...] = (".java",)
    dialect = JAVA

    compile = staticmethod(runtime.compile_program)
    run = staticmethod(runtime.run)
    run_tests = staticmethod(runtime.run_tests)
