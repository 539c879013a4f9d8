#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* Every rank sends a block to every other, at sizes that take the eager and the rendezvous protocols. */
int main(int argc, char **argv)
{
    int rank, size, wrong = 0, all_wrong;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int count = 1; count <= 1 << 18; count *= 8) {
        int *out = malloc(sizeof(int) * count * size), *in = malloc(sizeof(int) * count * size);

        for (int i = 0; i < count * size; i++)
            out[i] = rank * 1000003 + i;
        MPI_Alltoall(out, count, MPI_INT, in, count, MPI_INT, MPI_COMM_WORLD);
        for (int i = 0; i < count * size; i++)
            wrong += in[i] != i / count * 1000003 + rank * count + i % count;
        free(out);
        free(in);
    }
    MPI_Reduce(&wrong, &all_wrong, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (!rank)
        printf("%d ranks, %d wrong\n", size, all_wrong);
    MPI_Finalize();
    return 0;
}
