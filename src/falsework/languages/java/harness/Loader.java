package falsework;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** One program's classes. They see the JDK, and not the harness. */
final class Loader extends ClassLoader {
    static final String FILE = "Program.java";
    static final byte MARK = 'c';
    private static final String PROBES = "FalseworkLines";
    private static final String LINES = ".falsework-lines";

    private final Map<String, byte[]> classes = new HashMap<>();
    private byte[] hits;

    Loader(byte[] packed) throws IOException, ReflectiveOperationException {
        super(getPlatformClassLoader());
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed, 1, packed.length));
        while (in.available() > 0) {
            classes.put(in.readUTF(), in.readNBytes(in.readInt()));
        }
        for (String name : classes.keySet()) {
            if (name.endsWith(PROBES)) {
                Field field = loadClass(name).getDeclaredField("hit");
                field.setAccessible(true);
                hits = (byte[]) field.get(null);
            }
        }
    }

    /** Saves which probes have run since the last time, as native/observations.py reads them. */
    void saveLines() {
        if (hits == null) {
            return;
        }
        try (OutputStream out = new FileOutputStream(LINES)) {
            out.write(new byte[4]);
            out.write(hits);
        } catch (IOException refused) {
            // No lines are reported, and so none count as run.
        }
        Arrays.fill(hits, (byte) 0);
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
