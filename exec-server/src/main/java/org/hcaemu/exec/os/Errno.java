package org.hcaemu.exec.os;

/** A call fails with an error number. The message says why, which Linux would not. */
public final class Errno extends RuntimeException {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int ESRCH = 3;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int EBADF = 9;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int EEXIST = 17;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int EMFILE = 24;
    public static final int ENOTTY = 25;
    public static final int ENOSPC = 28;
    public static final int ENOSYS = 38;
    public static final int ENODATA = 61;
    public static final int EPROTONOSUPPORT = 93;
    public static final int EOPNOTSUPP = 95;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int EISCONN = 106;
    public static final int ETIMEDOUT = 110;
    public static final int EHOSTUNREACH = 113;
    public static final int EREMOTEIO = 121;

    private final int number;

    public Errno(int number, String cause) {
        super(cause, null, false, false);
        this.number = number;
    }

    /** An answer that libraries expect, as when they probe for a feature. It is not worth telling. */
    public static Errno expected(int number) {
        return new Errno(number, "");
    }

    public static Errno invalid(String cause) {
        return new Errno(EINVAL, cause);
    }

    public static Errno missing(String feature) {
        return new Errno(EOPNOTSUPP, feature + " is not supported");
    }

    /** Fails with EINVAL unless a condition holds. */
    public static void require(boolean holds, String cause) {
        if (!holds) {
            throw invalid(cause);
        }
    }

    /** Returns a value, or fails with EINVAL if it is out of range. */
    public static int within(String name, long value, long least, long most) {
        if (value < least || value > most) {
            throw invalid(name + " is " + value + ", outside " + least + " to " + most);
        }
        return (int) value;
    }

    /** Fails with EOPNOTSUPP if a feature is asked for. */
    public static void refuseIf(boolean asked, String feature) {
        if (asked) {
            throw missing(feature);
        }
    }

    public int number() {
        return number;
    }
}
