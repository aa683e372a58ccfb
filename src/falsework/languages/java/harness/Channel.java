package falsework;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Messages on descriptor 3: four bytes of length, then the bytes. */
final class Channel {
    private final DataInputStream in;
    private final FileOutputStream out;

    Channel() throws ReflectiveOperationException {
        FileDescriptor descriptor = new FileDescriptor();
        Field number = FileDescriptor.class.getDeclaredField("fd");
        number.setAccessible(true);
        number.setInt(descriptor, 3);
        in = new DataInputStream(new FileInputStream(descriptor));
        out = new FileOutputStream(descriptor);
    }

    byte[] receive() throws IOException {
        try {
            byte[] message = new byte[in.readInt()];
            in.readFully(message);
            return message;
        } catch (EOFException gone) {
            Runtime.getRuntime().halt(0);
            throw gone;
        }
    }

    synchronized void send(byte[] message) throws IOException {
        out.write(ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message).array());
    }

    void send(String message) throws IOException {
        send(message.getBytes(StandardCharsets.UTF_8));
    }
}
