package dev.engram4j.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Related;
import dev.engram4j.SemanticFact;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EntityGraphTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private final Engram memory = Engram.builder().inMemory().keywordOnly().build();

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void aWalkGoesTwoHopsAndNoFurtherNearestFirst() {
    note(ANN, "Priya Sharma leads Project Atlas.");
    note(ANN, "Atlas depends on Kafka.");
    note(ANN, "Kafka is run by Omar.");
    note(ANN, "Priyanka likes Oslo.");
    memory.facts(ANN).about("Atlas").put("deadline", "end of the quarter");

    Related related = memory.related(ANN, "priya");

    assertThat(related.entities()).containsExactly("Atlas", "Kafka");
    assertThat(related.facts()).extracting(SemanticFact::key).containsExactly("deadline");
    assertThat(related.episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly("Priya Sharma leads Project Atlas.", "Atlas depends on Kafka.");
  }

  @Test
  void aRelativeLeadsToWhatIsKnownOfThem() {
    memory.record(ANN, EpisodeDraft.user("My sister Eva works at Globex."));

    assertThat(memory.related(ANN, "my sister").entities()).containsExactly("Eva", "Globex");
  }

  @Test
  void whatIsErasedEndedOrAnotherAgentsLinksNothing() {
    memory.erase(ANN, note(ANN, "Priya met Omar."));
    note(ANN.agent("support"), "Priya met Lena.");
    memory.facts(ANN).about("Priya").put("city", "Oslo");
    memory.facts(ANN).about("Priya").put("city", "Rome");

    assertThat(memory.related(ANN, "Priya").entities()).containsExactly("Rome");
  }

  @Test
  void aNameIsFoundInAScriptWithoutSpaces() {
    note(ANN, "我每周六去图书馆");

    assertThat(memory.related(ANN, "图书馆").episodes()).hasSize(1);
  }

  @Test
  void aHubGivesABoundedResult() {
    memory.record(
        ANN,
        IntStream.range(0, 500)
            .mapToObj(n -> EpisodeDraft.event("Priya met Guest" + n + "."))
            .toList());

    assertThat(memory.related(ANN, "Priya").entities()).hasSize(20);
    assertThat(memory.related(ANN, "Priya").episodes()).hasSize(50);
  }

  @Test
  void aBlankEntityIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> memory.related(ANN, " "));
  }

  private String note(MemoryScope scope, String text) {
    return memory.record(scope, EpisodeDraft.event(text)).episodes().get(0).id();
  }
}
