package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A gap is not taken for a journal's end, wherever it falls in a page or in a probe. */
class MissingCommitsTest {
  private static final byte[] COMMIT = bytes("a commit");
  private static final Position FIRST = Position.of(1, COMMIT).orElseThrow();

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void anInstanceThatCatchesUpSeesAGapOfThree(TestStore kind) {
    try (Store store = kind.openFresh(folder)) {
      for (int before = 1; before <= 11; before++) {
        String journal = withGap(store, before, 3);
        for (int limit : new int[] {1, before, 1_000}) {
          assertThat(presence(store.read(journal, FIRST, limit).orElseThrow()))
              .as("%s, limit %d", journal, limit)
              .isEqualTo(expected(before, 3, 2, limit));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aReadByNumberSeesAGapOfNinetyNine(TestStore kind) {
    try (Store store = kind.openFresh(folder)) {
      for (int before : new int[] {0, 1, 201, 299, 300}) {
        String journal = withGap(store, before, 99);
        for (int from : new int[] {1, before + 1, before + 99}) {
          for (int limit : new int[] {1, 100, 1_000}) {
            assertThat(presence(store.read(journal, from, limit)))
                .as("%s, from %d, limit %d", journal, from, limit)
                .isEqualTo(expected(before, 99, from, limit));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = "CHROMA", mode = EnumSource.Mode.EXCLUDE)
  void everyStoreButChromaSeesAGapOfAnyLength(TestStore kind) {
    try (Store store = kind.openFresh(folder)) {
      String journal = withGap(store, 2, 5_000);

      assertThat(presence(store.read(journal, 1, 1_000))).isEqualTo(expected(2, 5_000, 1, 1_000));
      assertThat(presence(store.read(journal, FIRST, 9_000).orElseThrow()))
          .isEqualTo(expected(2, 5_000, 2, 9_000));
    }
  }

  /** Writes a journal of some commits, a gap and one more commit, and returns its name. */
  private static String withGap(Store store, int before, int gap) {
    String journal = "gap-after-" + before;
    store.appendAll(journal, 1, IntStream.range(0, before).mapToObj(i -> COMMIT).toList());
    store.append(journal, before + gap + 1, COMMIT);
    return journal;
  }

  private static List<Boolean> expected(int before, int gap, int from, int limit) {
    return IntStream.rangeClosed(from, before + gap + 1)
        .limit(limit)
        .mapToObj(slot -> slot <= before || slot > before + gap)
        .toList();
  }

  private static List<Boolean> presence(List<byte[]> payloads) {
    return payloads.stream().map(payload -> payload.length > 0).toList();
  }
}
