package dev.engram4j.internal.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.KeyDefinition;
import dev.engram4j.MemoryScope;
import dev.engram4j.Related;
import dev.engram4j.SemanticFact;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of docs/facts.md. */
class FactsManualTest {
  @Test
  void theDeclaredKeysDoWhatTheManualSays() {
    EngramBuilder settings =
        Engram.builder()
            .factKey(KeyDefinition.oneValue("plan_tier").pinned().locked())
            .factKey(KeyDefinition.manyValues("product").description("A device that the user owns"))
            .extractionInstructions("Keep nothing about health.");

    try (Engram memory = settings.inMemory().keywordOnly().build()) {
      Facts facts = memory.facts(MemoryScope.user("ann"));
      assertThat(facts.put("plan_tier", "Free").isPinned()).isTrue();
      assertThat(facts.isLocked("Plan Tier")).isTrue();
    }
  }

  @Test
  void theExamplesDoWhatTheManualSays() {
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      MemoryScope ann = MemoryScope.user("ann");
      memory.record(ann, "I live in Leeds.", "Noted.");
      memory.record(ann, "We moved to Porto, and my sister Eva works at Globex.", "Exciting!");

      Facts facts = memory.facts(ann);
      SemanticFact home = facts.get("location").orElseThrow(); // Porto
      List<SemanticFact> homes = facts.history("location"); // Leeds (superseded), Porto
      List<EpisodicEntry> sources = facts.lineage(home.id()); // the message that said so

      facts.put("tier", "premium"); // replaces
      facts.about("Eva").add("language", "Portuguese"); // accumulates
      Instant nextWeek = Instant.now().plus(Duration.ofDays(7));
      facts.add(FactDraft.of("workaround", "use the old portal").expiresAt(nextWeek));

      Related eva = memory.related(ann, "Eva");

      assertThat(homes).extracting(SemanticFact::value).containsExactly("Leeds", "Porto");
      assertThat(sources).singleElement().matches(episode -> episode.text().contains("Porto"));
      assertThat(eva.entities()).contains("Globex");
    }
  }
}
