package falsework;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** One program's classes. They see the JDK, and not the harness. */
final class Loader extends ClassLoader {
    static final String FILE = "Program.java";
    static final byte MARK = 'c';

    private final Map<String, byte[]> classes = new HashMap<>();

    Loader(byte[] packed) throws IOException {
        super(getPlatformClassLoader());
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed, 1, packed.length));
        while (in.available() > 0) {
            classes.put(in.readUTF(), in.readNBytes(in.readInt()));
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
