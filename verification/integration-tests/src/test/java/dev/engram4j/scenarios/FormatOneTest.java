package dev.engram4j.scenarios;

import static dev.engram4j.SemanticFact.Status.CURRENT;
import static dev.engram4j.SemanticFact.Status.EXPIRED;
import static dev.engram4j.SemanticFact.Status.RETRACTED;
import static dev.engram4j.SemanticFact.Status.SUPERSEDED;
import static dev.engram4j.scenarios.FormatOneSample.ANN;
import static dev.engram4j.scenarios.FormatOneSample.MONDAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Internals;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every release must open what earlier ones stored. Never rewrite the files that this reads. */
class FormatOneTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {"plain.db", "encrypted.db", "checksummed/plain.db", "checksummed/encrypted.db"})
  void aStoreOfFormatOneOpensWholeAndTakesNewWrites(String name) throws IOException {
    try (Engram memory = FormatOneSample.open(copyOf(name))) {
      assertHoldsAnn(memory);
      assertThat(memory.episodes(MemoryScope.user("erased")).count()).isZero();
      assertThat(memory.episodes(MemoryScope.visitor("cookie").tenant("acme")).count()).isZero();
      // No word is shared, and recall never embeds an answer itself: only a stored vector finds it.
      assertThat(memory.recall(ANN, "pet vaccination appointment").episodes())
          .extracting(EpisodicEntry::text)
          .contains(FormatOneSample.ANSWER);

      memory.facts(ANN).put("email", "third@example.org");
      assertThat(memory.facts(ANN).history("email")).hasSize(3);
    }
  }

  @Test
  void anOutlineOfFormatOneGivesTheWindowAndThePinnedFacts() throws IOException {
    try (Engram memory = FormatOneSample.open(copyOf("checksummed/plain.db"))) {
      MemoryScope scope = FormatOneSample.REGULAR;
      Glimpse seen =
          OwnerCache.forMaintenance(Internals.storeOf(memory), null)
              .of(scope)
              .glimpse(scope)
              .orElseThrow();

      assertThat(seen.window(scope).values())
          .extracting(WindowMessage::text)
          .containsExactly("Turn 199");
      assertThat(seen.state().facts().current(scope, false, Instant.now()))
          .extracting(SemanticFact::value)
          .containsExactly("vegan");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"export.jsonl", "checksummed/export.jsonl"})
  void anExportOfFormatOneImportsWhole(String name) throws IOException {
    try (Engram memory = FormatOneSample.open(folder.resolve("new.db"));
        InputStream export = resource(name)) {
      memory.importFrom(export);
      assertHoldsAnn(memory);
    }
  }

  private static void assertHoldsAnn(Engram memory) {
    assertThat(memory.episodes(ANN).list(10).items())
        .extracting(EpisodicEntry::text)
        .containsExactly(
            "Said before signing up",
            "Kept, and corrected",
            FormatOneSample.ANSWER,
            FormatOneSample.QUESTION);

    EpisodicEntry step = memory.episodes(ANN.agent("ops")).byId("step").orElseThrow();
    assertThat(step.scope()).isEqualTo(ANN.agent("ops").conversation("run").topic("deploy"));
    assertThat(step.text()).isEqualTo("Quota exceeded 图书馆 \0");
    assertThat(step.role()).isEqualTo(Role.TOOL);
    assertThat(step.kind()).isEqualTo(EpisodeKind.OUTCOME);
    assertThat(step.speaker()).contains("deploy");
    assertThat(step.source()).contains("sample");
    assertThat(step.time()).isEqualTo(Instant.parse("2026-01-02T03:04:05.000000006Z"));
    assertThat(step.zone()).isEqualTo(ZoneId.of("Asia/Tokyo"));
    assertThat(step.importance()).isEqualTo(0.75);
    assertThat(step.metadata()).isEqualTo(Map.of("region", "eu"));

    assertThat(memory.facts(ANN).history())
        .extracting(
            SemanticFact::subject,
            SemanticFact::value,
            SemanticFact::status,
            SemanticFact::isPinned)
        .containsExactly(
            tuple("user", "peanuts", CURRENT, true),
            tuple("user", "first@example.org", SUPERSEDED, false),
            tuple("user", "second@example.org", CURRENT, true),
            tuple("user", "Astoria", EXPIRED, false),
            tuple("user", "jogging", RETRACTED, false),
            tuple("sister", "Rome", CURRENT, false));
    assertThat(memory.facts(ANN).lineage(memory.facts(ANN).get("allergy").orElseThrow().id()))
        .extracting(EpisodicEntry::text)
        .containsExactly(FormatOneSample.QUESTION);

    assertThat(memory.chat().windows().read(MONDAY)).isEqualTo(FormatOneSample.WINDOW);
    assertThat(memory.chat().windows().read(FormatOneSample.LINKED))
        .isEqualTo(FormatOneSample.WINDOW);
  }

  private Path copyOf(String name) throws IOException {
    Path copy = folder.resolve(Path.of(name).getFileName());
    try (InputStream stored = resource(name)) {
      Files.copy(stored, copy);
    }
    return copy;
  }

  private static InputStream resource(String name) {
    return FormatOneTest.class.getResourceAsStream("/format-1/" + name);
  }
}
