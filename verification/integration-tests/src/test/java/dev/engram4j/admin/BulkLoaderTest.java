package dev.engram4j.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BulkLoaderTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private final Engram memory =
      Engram.builder()
          .inMemory()
          .keywordOnly()
          .redactor(text -> text.replace("Rumpelstiltskin", "[name]"))
          .build();

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void aBatchBecomesTurnsWithFactsAndARepeatedIdAddsNothing() {
    BulkLoader loader = memory.admin().loader();
    int added =
        loader.record(
            MemoryScope.user("ann").conversation("monday"),
            List.of(
                EpisodeDraft.user("I live in Ghent.").id("m1"),
                EpisodeDraft.assistant("A fine city.").id("m2"),
                EpisodeDraft.user("The kayak is green.").id("m3")));

    Map<String, EpisodicEntry> found = loader.find(ANN, List.of("m1", "m2", "m3", "m4"));
    assertThat(added).isEqualTo(3);
    assertThat(found).containsOnlyKeys("m1", "m2", "m3");
    assertThat(found.get("m2").turnId())
        .isEqualTo(found.get("m1").turnId())
        .isNotEqualTo(found.get("m3").turnId());
    assertThat(memory.facts(ANN).get("location").orElseThrow().value()).isEqualTo("Ghent");
    assertThat(loader.record(ANN, List.of(EpisodeDraft.user("Again").id("m1")))).isZero();
  }

  @Test
  void redactingGivesWhatWouldBeStored() {
    BulkLoader loader = memory.admin().loader();
    String text = "Rumpelstiltskin logs in at https://ann:tr0ub4dor@example.org";

    loader.record(ANN, List.of(EpisodeDraft.user(text).id("m1")));

    assertThat(loader.redact(text))
        .doesNotContain("Rumpelstiltskin", "tr0ub4dor")
        .isEqualTo(memory.episodes(ANN).byId("m1").orElseThrow().text());
  }

  @Test
  void aTenantsLoaderReachesNoOtherOwner() {
    BulkLoader acme = memory.admin().tenant("acme").loader();
    List<EpisodeDraft> drafts = List.of(EpisodeDraft.user("Hello").id("m1"));

    assertThat(acme.record(ANN.tenant("acme"), drafts)).isOne();
    for (MemoryScope other : List.of(ANN, ANN.tenant("globex"))) {
      assertThatThrownBy(() -> acme.record(other, drafts)).hasMessageContaining("another tenant");
      assertThatThrownBy(() -> acme.find(other, List.of("m1")))
          .hasMessageContaining("another tenant");
    }
  }
}
