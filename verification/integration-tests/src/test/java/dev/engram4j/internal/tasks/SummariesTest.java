package dev.engram4j.internal.tasks;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.testing.SettableClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SummariesTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope CHAT = ANN.conversation("chat");

  private final SettableClock clock = new SettableClock("2025-06-01T12:00:00Z");
  private final List<String> inputs = new CopyOnWriteArrayList<>();
  private volatile Supplier<String> reply =
      () -> "{\"summary\": \"Refund agreed, take " + inputs.size() + ".\"}";

  @TempDir Path folder;
  private Engram memory;

  @BeforeEach
  void open() {
    memory = instance();
  }

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void aConversationIsSummarisedOnceItFallsSilentAndTheSummaryIsRecalled() {
    talk(CHAT, 3);
    memory.flush();
    assertThat(inputs).isEmpty();

    clock.advance(Duration.ofHours(1));
    memory.record(ANN.conversation("later"), "Hello.", "Hi.");

    await().until(() -> !summaries().isEmpty());
    assertThat(memory.recall(ANN, "Was a refund agreed?").asPrompt()).contains("Refund agreed");
    assertThat(inputs).hasSize(1);
  }

  @Test
  void aShortConversationCostsNoCall() {
    talk(CHAT, 2);
    finish();

    assertThat(inputs).isEmpty();
  }

  @Test
  void aConversationThatResumesGetsANewSummaryInPlaceOfTheOld() {
    talk(CHAT, 3);
    finish();
    talk(CHAT, 1);
    finish();

    assertThat(summaries()).containsExactly("Refund agreed, take 2.");
  }

  @Test
  void twoInstancesPayForASummaryOnce() {
    try (Engram other = instance()) {
      talk(CHAT, 3);
      talk(ANN.conversation("second"), 3);
      other.facts(ANN).list();
      clock.advance(Duration.ofHours(1));
      List.of(memory, other).parallelStream().forEach(Engram::flush);

      await().until(() -> summaries().size() == 2);
      assertThat(inputs).hasSize(2);
    }
  }

  @Test
  void aSummaryOnDemandIsNotPaidForAgainWhenTheConversationEnds() {
    talk(CHAT, 3);

    assertThat(memory.summarize(CHAT).map(EpisodicEntry::kind)).contains(EpisodeKind.SUMMARY);
    finish();
    assertThat(summaries()).containsExactly("Refund agreed, take 1.");
  }

  @Test
  void anEpisodeErasedDuringTheCallIsNotBroughtBackByTheSummary() {
    String id = memory.record(CHAT, "My secret.", "Safe with me.").episodes().get(0).id();
    reply =
        () -> {
          memory.erase(ANN, id);
          return "{\"summary\": \"A secret.\"}";
        };

    assertThatThrownBy(() -> memory.summarize(CHAT))
        .isInstanceOf(EngramException.class)
        .hasMessageContaining("erased");
    assertThat(summaries()).isEmpty();
  }

  @Test
  void aReplyThatIsCutOffKeepsTheEarlierSummary() {
    talk(CHAT, 1);
    memory.summarize(CHAT);
    reply = () -> "{\"summary\": \"Refund agr";

    assertThatThrownBy(() -> memory.summarize(CHAT))
        .isInstanceOf(EngramException.class)
        .hasMessageContaining("cut off");
    assertThat(summaries()).containsExactly("Refund agreed, take 1.");
  }

  @Test
  void aLongConversationIsSentAsItsOpeningAndItsEnd() {
    memory.record(
        CHAT,
        IntStream.range(0, 500)
            .mapToObj(n -> EpisodeDraft.user("#" + n + " word".repeat(500)))
            .toList());
    memory.summarize(CHAT);

    assertThat(inputs.get(0))
        .contains("#0 ", "#499 ")
        .doesNotContain("#250 ")
        .hasSizeLessThan(40_000);
  }

  @Test
  void aSummaryNeedsAModelAndAConversation() {
    assertThat(memory.summarize(CHAT)).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> memory.summarize(ANN));
    try (Engram plain = Engram.builder().inMemory().keywordOnly().build()) {
      assertThatIllegalStateException()
          .isThrownBy(() -> plain.summarize(CHAT))
          .withMessageContaining("model");
    }
  }

  private Engram instance() {
    LanguageModel model =
        (instructions, input) -> {
          inputs.add(input);
          return LanguageModel.Reply.of(reply.get(), 0, 0);
        };
    return Engram.builder()
        .store(folder.resolve("memory.db").toString())
        .keywordOnly()
        .model(model)
        .extractFacts(false)
        .clock(clock)
        .build();
  }

  private void talk(MemoryScope scope, int turns) {
    IntStream.range(0, turns).forEach(n -> memory.record(scope, "Question " + n, "Answer " + n));
  }

  private void finish() {
    clock.advance(Duration.ofHours(1));
    memory.flush();
  }

  private List<String> summaries() {
    return memory.episodes(ANN).list(1_000).items().stream()
        .filter(episode -> episode.kind().equals(EpisodeKind.SUMMARY))
        .map(EpisodicEntry::text)
        .toList();
  }
}
