package falsework;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles from memory to memory. With no annotation processing, it runs none of the code. */
final class Compilation {
    private static final List<String> OPTIONS =
        List.of("-proc:none", "-g", "-nowarn", "-Xlint:none", "-XDstringConcat=inline");

    private final JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);

    Compilation() throws IOException {
        files.setLocation(StandardLocation.CLASS_PATH, List.of());
        files.setLocation(StandardLocation.SOURCE_PATH, List.of());
    }

    /** The packed classes, or the first error as [message, position in the first source]. */
    byte[] compile(List<?> texts) throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (Object text : texts) {
            sources.add(new Source(sources.isEmpty() ? Loader.FILE : "Supplied.java", (String) text));
        }
        Output output = new Output(files);
        DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
        try {
            if (compiler.getTask(Writer.nullWriter(), output, said, OPTIONS, null, sources).call()) {
                return output.packed();
            }
        } catch (RuntimeException | StackOverflowError failure) {
            return error("The compiler gave up: " + failure, -1);
        }
        for (Diagnostic<? extends JavaFileObject> one : said.getDiagnostics()) {
            if (one.getKind() == Diagnostic.Kind.ERROR) {
                boolean own = one.getSource() == sources.get(0);
                return error(one.getMessage(Locale.ROOT), own ? one.getPosition() : -1);
            }
        }
        return error("The compiler gave up", -1);
    }

    private static byte[] error(String message, long position) {
        return ("[" + Json.quoted(message) + "," + position + "]").getBytes(StandardCharsets.UTF_8);
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String text;

        Source(String name, String text) {
            super(URI.create("memory:///" + name), Kind.SOURCE);
            this.text = text;
        }

        @Override
        public CharSequence getCharContent(boolean lenient) {
            return text;
        }

        /** A public class may have any name. */
        @Override
        public boolean isNameCompatible(String name, Kind kind) {
            return !name.endsWith("-info");
        }
    }

    private static final class Output extends ForwardingJavaFileManager<JavaFileManager> {
        private final Map<String, ByteArrayOutputStream> classes = new LinkedHashMap<>();

        Output(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
            return new SimpleJavaFileObject(URI.create("memory:///" + classes.size()), kind) {
                @Override
                public OutputStream openOutputStream() {
                    classes.put(name, new ByteArrayOutputStream());
                    return classes.get(name);
                }
            };
        }

        byte[] packed() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            DataOutputStream out = new DataOutputStream(bytes);
            out.write(Loader.MARK);
            for (Map.Entry<String, ByteArrayOutputStream> one : classes.entrySet()) {
                out.writeUTF(one.getKey());
                out.writeInt(one.getValue().size());
                one.getValue().writeTo(out);
            }
            return bytes.toByteArray();
        }
    }
}
