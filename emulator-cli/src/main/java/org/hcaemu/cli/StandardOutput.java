package org.hcaemu.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Standard output for a PrintWriter, which would hide a failure and let a long run go on with nobody reading. This
 * fails, once, with an exception that passes through the writer.
 */
final class StandardOutput extends OutputStream {
    /** Standard output takes no more. */
    static final class Failure extends RuntimeException {
        Failure(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private boolean failed;

    @Override
    public void write(int value) {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        try {
            if (!failed) {
                out.write(bytes, offset, length);
            }
        } catch (IOException e) {
            failed = true;
            throw new Failure(e);
        }
    }
}
