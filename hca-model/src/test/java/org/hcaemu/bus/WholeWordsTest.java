package org.hcaemu.bus;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WholeWordsTest {
    private static final int ROOM = 64;
    private static final int LONGEST = 40;

    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void copiesTheRangeAndNoMoreAtEveryAlignment(boolean fromShared, boolean toShared) {
        WholeWords words = new WholeWords();
        SplittableRandom random = new SplittableRandom(1);
        UnsafeBuffer from = buffer(fromShared);
        UnsafeBuffer to = buffer(toShared);
        byte[] sent = new byte[ROOM];
        byte[] due = new byte[ROOM];
        for (int length = 0; length <= LONGEST; length++) {
            for (int places = 0; places < 64; places++) {
                random.nextBytes(sent);
                random.nextBytes(due);
                from.putBytes(0, sent);
                to.putBytes(0, due);
                System.arraycopy(sent, places / 8, due, places % 8, length);
                words.copy(from, places / 8, to, places % 8, length);
                assertThat(to).isEqualByComparingTo(new UnsafeBuffer(due));
            }
        }
    }

    @Test
    void publishCutsNoAlignedWordAndEndsWithTheLastOne() {
        for (int start = 0; start < 8; start++) {
            for (int end = start + 1; end <= LONGEST; end++) {
                List<Long> cuts = cutsOfPublish(start, end - start);
                long cut = cuts.get(cuts.size() - 1);
                assertThat(end - cut).isIn(1L, 2L, 4L, 8L);
                assertThat(cut % (end - cut)).isZero();
                for (int size = 2; size <= 8; size *= 2) {
                    long word = cut / size * size;
                    assertThat(word < cut && word >= start && word + size <= end)
                            .as("[%d, %d) is cut at %d, within a word of %d bytes", start, end, cut, size)
                            .isFalse();
                }
            }
        }
    }

    private static List<Long> cutsOfPublish(long start, int size) {
        List<Long> cuts = new ArrayList<>();
        new Memory() {
            @Override
            public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
                return false;
            }

            @Override
            public boolean write(long address, DirectBuffer from, int offset, int length) {
                return cuts.add(address);
            }
        }.publish(start, buffer(false), 0, size);
        return cuts;
    }

    private static UnsafeBuffer buffer(boolean shared) {
        return new UnsafeBuffer(shared ? ByteBuffer.allocateDirect(ROOM) : ByteBuffer.allocate(ROOM));
    }
}
