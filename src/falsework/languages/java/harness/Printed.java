package falsework;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Standard output while functions are called. A program may hold on to it between calls. */
final class Printed extends OutputStream {
    static final Printed STREAM = new Printed();
    private static final String FILE = ".falsework-printed";

    private OutputStream target = OutputStream.nullOutputStream();

    /** Ends the text so far. What follows goes to the file that Falsework reads, or nowhere. */
    synchronized void direct(boolean capture) throws IOException {
        OutputStream ended = target;
        target = OutputStream.nullOutputStream();
        ended.close();
        if (capture) {
            target = new BufferedOutputStream(new FileOutputStream(FILE));
        }
    }

    @Override
    public synchronized void write(int octet) throws IOException {
        target.write(octet);
    }

    @Override
    public synchronized void write(byte[] bytes, int start, int length) throws IOException {
        target.write(bytes, start, length);
    }
}
