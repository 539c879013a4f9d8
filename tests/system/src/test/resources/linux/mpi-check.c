/* Moves data between two MPI ranks in each way that MPI has, and checks every word. */
#include <mpi.h>
#include <stdio.h>

enum { MOST = 1 << 18, ADDS = 20 };

static unsigned mine[MOST], theirs[MOST];
static int rank, peer;

static unsigned word(int owner, int count, int i) {
    return (i + 1) * 2654435761u + count * 31 + owner;
}

static void fill(int count) {
    for (int i = 0; i < count; i++) {
        mine[i] = word(rank, count, i);
        theirs[i] = 0;
    }
}

static void require(int holds, const char *what, int i) {
    if (!holds) {
        fprintf(stderr, "rank %d: %s is wrong at word %d\n", rank, what, i);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void check(const char *what, int count) {
    for (int i = 0; i < count; i++) require(theirs[i] == word(peer, count, i), what, i);
}

static void one_sided(void) {
    MPI_Win window;
    unsigned one = 1, before;

    fill(MOST);
    MPI_Win_create(theirs, sizeof theirs, sizeof *theirs, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(mine, MOST, MPI_UNSIGNED, peer, 0, MOST, MPI_UNSIGNED, window);
    MPI_Win_fence(0, window);
    check("a put", MOST);

    for (int i = 0; i < MOST; i++) mine[i] = 0;
    MPI_Get(mine, MOST, MPI_UNSIGNED, peer, 0, MOST, MPI_UNSIGNED, window);
    MPI_Win_fence(0, window);
    for (int i = 0; i < MOST; i++) require(mine[i] == word(rank, MOST, i), "a get", i);

    for (int i = 0; i < ADDS; i++) {
        MPI_Fetch_and_op(&one, &before, MPI_UNSIGNED, peer, 0, MPI_SUM, window);
        MPI_Win_fence(0, window);
        require(before == word(rank, MOST, 0) + i, "a fetch-and-add", i);
    }
    MPI_Win_free(&window);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    peer = 1 - rank;

    /* The sizes cross from inline to copied, zero-copy and rendezvous sends. */
    for (int count = 1; count <= MOST; count *= 4) {
        fill(count);
        MPI_Sendrecv(mine, count, MPI_UNSIGNED, peer, 0, theirs, count, MPI_UNSIGNED, peer, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        check("a message", count);
    }
    fill(MOST);
    MPI_Allreduce(mine, theirs, MOST, MPI_UNSIGNED, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < MOST; i++) require(theirs[i] == word(0, MOST, i) + word(1, MOST, i), "a sum", i);
    one_sided();

    printf("rank %d: all data is right\n", rank);
    return MPI_Finalize();
}
