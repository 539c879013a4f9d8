package org.hcaemu.exec.process;

import org.hcaemu.exec.os.Errno;

/** What stands behind a descriptor that the server has given out. A call fails by throwing an {@link Errno}. */
public interface DeviceFile {
    /** Its number as a character device, or 0 if it is none. */
    default long deviceNumber() {
        return 0;
    }

    default void ioctl(Call call, long argument) {
        throw Errno.expected(Errno.ENOTTY);
    }

    /** Takes all of the bytes. EAGAIN makes a process that may block read a byte, and call again. */
    default void write(Call call, long address, long length) {
        throw Errno.expected(Errno.EBADF);
    }

    /** A process that may have been the last to hold it has closed it, or died. */
    default void mayBeReleased() {}

    /** The number of a character device, as {@code stat} gives it. Both parts are below 256. */
    static long numberOf(int major, int minor) {
        return (long) major << Byte.SIZE | minor;
    }
}
