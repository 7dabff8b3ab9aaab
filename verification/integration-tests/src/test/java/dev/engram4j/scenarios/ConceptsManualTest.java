package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.CaptureFilter;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples on the manual's pages about concepts and configuration. */
class ConceptsManualTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private String store;

  @BeforeEach
  void chooseStore(@TempDir Path folder) {
    store = folder.resolve("memory.db").toString();
  }

  @Test
  void theFirstExampleRecallsTheAllergy() {
    String block;
    try (Engram memory = Engram.open(store)) {
      MemoryScope monday = MemoryScope.user("ann").conversation("monday");
      memory.record(monday, "I'm allergic to peanuts.", "Noted.");
      memory.facts(monday).put("email", "ann@example.org");

      MemoryScope friday = MemoryScope.user("ann").conversation("friday");
      Recollection found = memory.recall(friday, "What can I cook tonight?");
      block = found.asPrompt();
    }
    assertThat(block).contains("peanuts");
  }

  @Test
  void anEventIsFoundByANarrowedQuery() {
    try (Engram memory = Engram.open(store)) {
      MemoryScope ann = MemoryScope.user("ann");
      EpisodeDraft draft =
          EpisodeDraft.event("PDF export fails above 50 pages; escalated")
              .importance(0.8)
              .metadata("ticket", "4021");
      Turn turn = memory.record(ann, List.of(draft), "ticket-4021-escalated");

      Query query =
          Query.of("What went wrong with the export?")
              .ofKind(EpisodeKind.EVENT)
              .alsoRead(MemoryScope.shared("support-team"))
              .limit(3);
      List<Hit> hits = memory.recall(ann, query).hits();

      assertThat(hits).extracting(Hit::memory).containsExactly(turn.episodes().get(0));
    }
  }

  @Test
  void theFilterDropsPrivateMessages() {
    CaptureFilter offTheRecord =
        (scope, episode) ->
            episode.text().startsWith("/private") ? Optional.empty() : Optional.of(episode);
    Engram memory = Engram.builder().inMemory().captureFilter(offTheRecord).build();
    try (memory) {
      assertThat(memory.record(ANN, "/private I quit", "I see").episodes()).hasSize(1);
    }
  }

  @Test
  void episodesTakeTheConfiguredZone() {
    Engram memory =
        Engram.builder()
            .store(store)
            .zone(ZoneId.of("Europe/Lisbon"))
            .profile(RecallProfile.chatbot().limit(8).budget(1_500))
            .cacheBytes(256L << 20)
            .build();
    try (memory) {
      assertThat(memory.record(ANN, "Olá", "Olá!").episodes().get(0).zone())
          .isEqualTo(ZoneId.of("Europe/Lisbon"));
    }
  }
}
