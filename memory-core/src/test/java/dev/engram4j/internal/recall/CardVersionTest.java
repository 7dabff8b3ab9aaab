package dev.engram4j.internal.recall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Episode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class CardVersionTest {
  @Test
  void aChangeToWhatCardsHoldRaisesTheirVersion() {
    SearchIndex index = new SearchIndex(Calibration.ofWords());
    List<String> texts = Calibration.texts();
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      EpisodeDraft draft = i % 3 == 0 ? EpisodeDraft.assistant(text) : EpisodeDraft.user(text);
      index.add(
          Episode.of(
              draft.kind(EpisodeKind.MESSAGE).importance(0.5),
              i + 1L,
              "t" + i,
              MemoryScope.user("ann").conversation("c" + i / 10),
              Instant.EPOCH,
              ZoneOffset.UTC,
              false));
    }

    byte[] stored = Deflated.read(Cards.toBytes(index, any -> true)).array();

    assertThat(List.of(Cards.VERSION, Arrays.hashCode(stored)))
        .as("Stored cards would be read as if this code had made them. Raise Cards.VERSION.")
        .containsExactly(1, -808901925);
  }
}
