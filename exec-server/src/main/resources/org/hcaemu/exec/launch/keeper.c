/*
 * keeper SOCKET FOLDER COMMAND [ARGUMENT...]
 *
 * Stands between the server and the command, so that nothing is left behind however either of them ends, even by
 * SIGKILL. A zero on the socket starts the command, and every other byte there is a signal for it. When the command
 * has ended, or the socket has, the keeper ends all of its descendants, removes the folder, and sends the wait status.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK_MICROSECONDS 10000
#define TICKS_OF_GRACE 100

static pid_t command;
static int status;

/* Collects the children that have ended. Returns whether any are left. */
static int reap(void)
{
    pid_t child;
    int its_status;

    while ((child = waitpid(-1, &its_status, WNOHANG)) > 0)
        if (child == command) {
            status = its_status;
            command = 0;
        }
    return child == 0;
}

static pid_t parent_of(pid_t process)
{
    char text[512];
    const char *name_end;
    FILE *file;

    snprintf(text, sizeof(text), "/proc/%d/stat", process);
    if (!(file = fopen(text, "r")))
        return 0;
    text[fread(text, 1, sizeof(text) - 1, file)] = 0;
    fclose(file);
    name_end = strrchr(text, ')');
    return name_end ? atoi(name_end + strlen(") S ")) : 0;
}

/* Orphans become the keeper's children, so doing this again and again reaches every descendant. */
static void signal_children(int number)
{
    DIR *processes = opendir("/proc");
    const struct dirent *entry;

    if (!processes)
        return;
    while ((entry = readdir(processes))) {
        pid_t process = atoi(entry->d_name);

        if (process > 0 && parent_of(process) == getpid())
            kill(process, number);
    }
    closedir(processes);
}

/* Sends a signal, once or all the time, and waits a second at most for all children to end. */
static void await_children(int number, int repeat)
{
    for (int tick = 0; tick < TICKS_OF_GRACE && reap(); tick++) {
        if (number && (repeat || !tick))
            signal_children(number);
        usleep(TICK_MICROSECONDS);
    }
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* Returns whether the server is still there. */
static int watch(int server)
{
    struct signalfd_siginfo ended;
    struct pollfd waits[] = {{server, POLLIN, 0}, {-1, POLLIN, 0}};
    unsigned char number;
    sigset_t children;

    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    waits[1].fd = signalfd(-1, &children, SFD_NONBLOCK);
    for (reap(); command; reap()) {
        poll(waits, 2, -1);
        if (waits[0].revents && read(server, &number, 1) != 1)
            return 0;
        if (waits[0].revents)
            kill(command, number);
        (void)!read(waits[1].fd, &ended, sizeof(ended));
    }
    return 1;
}

/* Keeps a name from driving the terminal. The second range of controls takes two bytes in UTF-8. */
static void hide_controls(unsigned char *text)
{
    for (; *text; text++) {
        if (*text == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0) {
            *text++ = '?';
            *text = '?';
        } else if (*text < ' ' || *text == 0x7f) {
            *text = '?';
        }
    }
}

int main(int count, char **arguments)
{
    sigset_t all, none;
    int server;
    unsigned char first;

    if (count < 4)
        return 2;
    server = atoi(arguments[1]);
    fcntl(server, F_SETFD, FD_CLOEXEC);
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    /* A zero starts the command. A signal that comes before it ends the run, as it would have ended the command. */
    status = read(server, &first, 1) == 1 ? first : SIGKILL;
    if (!status) {
        command = fork();
        if (command == 0) {
            sigprocmask(SIG_SETMASK, &none, NULL);
            execvp(arguments[3], arguments + 3);
            hide_controls((unsigned char *)arguments[3]);
            fprintf(stderr, "hcaemu: cannot run %s: %s\n", arguments[3], strerror(errno));
            _exit(errno == ENOENT ? 127 : 126);
        }
        /* The command stays in the job of the terminal. The keeper leaves it, to outlive a SIGKILL of the whole job. */
        setpgid(0, 0);
        if (command < 0) {
            perror("hcaemu: cannot start a process");
            status = W_EXITCODE(126, 0);
        } else if (watch(server)) {
            await_children(0, 0);
            await_children(SIGTERM, 0);
        }
        await_children(SIGKILL, 1);
    }
    nftw(arguments[2], remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    send(server, &status, sizeof(status), MSG_NOSIGNAL);
    return 0;
}
