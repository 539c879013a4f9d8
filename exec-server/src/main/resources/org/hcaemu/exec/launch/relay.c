/* Loaded into the server, where it passes the signals that are meant for the command on to the keeper. */
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>

static int keeper;

static void relay(int number, siginfo_t *information, void *context)
{
    unsigned char byte = (unsigned char)number;
    int saved = errno;

    (void)context;
    /* The terminal signals the whole job, so the command has these already. A hang-up may reach the leader alone. */
    if (information->si_code != SI_KERNEL || number == SIGHUP)
        send(keeper, &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    errno = saved;
}

void relay_signals(int socket)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    struct sigaction action = {.sa_sigaction = relay, .sa_flags = SA_SIGINFO | SA_RESTART};

    keeper = socket;
    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
        sigaction(numbers[i], &action, NULL);
}
