package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecordingTest extends OnSqlite {
  private static final MemoryScope MONDAY = ANN.conversation("monday");

  @Test
  void everyFieldOfAnEpisodeSurvivesARestart() {
    EpisodicEntry written =
        memory
            .record(
                MONDAY.agent("a").topic("t"),
                EpisodeDraft.of(Role.TOOL, "{\"shelf\": 4} {{row}} $1 \0 \ud800")
                    .id("e1")
                    .speaker("lookup")
                    .kind(EpisodeKind.of("Audit"))
                    .time(Instant.parse("2020-01-02T03:04:05.000000006Z"))
                    .zone(ZoneId.of("Asia/Tokyo"))
                    .importance(0.25)
                    .source("test")
                    .metadata("k", "v"))
            .episodes()
            .get(0);
    restart();

    assertThat(memory.episodes(ANN.agent("a")).byId("e1")).contains(written);
  }

  @Test
  void messagesKeepTheirOrderUnderAFrozenClockAndOneThatStepsBack() {
    List<String> said = new ArrayList<>();
    for (int i = 0; i < 105; i++) {
      if (i == 100) {
        clock.advance(Duration.ofHours(-1));
      }
      chat(MONDAY, "q" + i, "a" + i, 1_000);
      Collections.addAll(said, "q" + i, "a" + i);
    }
    restart();

    assertThat(texts(ANN)).isEqualTo(said);
    assertThat(window(MONDAY)).isEqualTo(said);
  }

  @Test
  void aRepeatedKeyOrIdRecordsNothingMore() {
    Turn first = memory.record(MONDAY, List.of(EpisodeDraft.user("one").id("m1")), "key");
    Turn again = open(same -> same).record(MONDAY, List.of(EpisodeDraft.user("one again")), "key");
    Turn partly =
        memory.record(
            MONDAY, EpisodeDraft.user("other").id("m1"), EpisodeDraft.user("two").id("m2"));

    assertThat(again.episodes()).isEqualTo(first.episodes());
    assertThat(partly.episodes()).extracting(EpisodicEntry::id).containsExactly("m2");
    assertThat(texts(ANN)).containsExactly("one", "two");
  }

  @Test
  void aCaptureFilterMasksAndDropsButLeavesTheWindowAlone() {
    memory =
        open(
            builder ->
                builder.captureFilter(
                    (scope, episode) ->
                        episode.role() == Role.ASSISTANT
                            ? Optional.empty()
                            : Optional.of(
                                episode.text(episode.text().replace("Lisbon", "[city]")))));
    chat(MONDAY, "I live in Lisbon", "Lisbon is lovely", 10);

    assertThat(texts(ANN)).containsExactly("I live in [city]");
    assertThat(memory.facts(ANN).list().toString()).doesNotContain("Lisbon");
    assertThat(window(MONDAY)).containsExactly("I live in Lisbon", "Lisbon is lovely");
  }

  @Test
  void blankTextIsNoEpisode() {
    assertThat(memory.record(MONDAY, "  ", "").episodes()).isEmpty();
    assertThat(memory.recall(MONDAY, "").isEmpty()).isTrue();
  }

  @Test
  void aWriteThatIsRefusedStoresNoneOfItsEpisodes() {
    List<EpisodeDraft> large = Collections.nCopies(5, EpisodeDraft.user("x".repeat(1_000_000)));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.record(MONDAY, large))
        .withMessageContaining("4,000,000");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> EpisodeDraft.user("x".repeat(1_000_001)))
        .withMessageContaining("1,000,000");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                memory.record(
                    MONDAY, EpisodeDraft.user("a").id("m"), EpisodeDraft.user("b").id("m")))
        .withMessageContaining("\"m\"");
    assertThat(texts(ANN)).isEmpty();
  }

  @Test
  void pagesCoverEveryEpisodeOnceWhileOthersComeAndGo() {
    memory.record(
        MONDAY,
        IntStream.range(0, 7).mapToObj(i -> EpisodeDraft.event("n" + i).id("m" + i)).toList());
    Slice<EpisodicEntry> first = memory.episodes(ANN).list(3);
    memory.erase(ANN, "m4");
    memory.record(MONDAY, EpisodeDraft.event("later"));
    Slice<EpisodicEntry> second = memory.episodes(ANN).list(4, first.next().orElseThrow());

    assertThat(first.items()).extracting(EpisodicEntry::id).containsExactly("m6", "m5", "m4");
    assertThat(second.items())
        .extracting(EpisodicEntry::id)
        .containsExactly("m3", "m2", "m1", "m0");
    assertThat(second.next()).isEmpty();
  }

  @Test
  void concurrentWritersOnTwoInstancesLoseNothing() {
    List<Engram> instances = List.of(memory, open(same -> same));
    IntStream.range(0, 60)
        .parallel()
        .forEach(i -> instances.get(i % 2).record(MONDAY, EpisodeDraft.event("n" + i)));

    assertThat(texts(ANN)).hasSize(60).doesNotHaveDuplicates();
  }

  @Test
  void aClosedMemoryRefusesCalls() {
    memory.close();

    assertThatIllegalStateException()
        .isThrownBy(() -> memory.record(ANN, "a", "b"))
        .withMessageContaining("closed");
  }
}
