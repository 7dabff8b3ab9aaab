package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ImportedTitleTest {
  @Test
  void aConversationsTitleStaysOutOfTheBlock() {
    MemoryScope ann = MemoryScope.user("ann");
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      memory.record(
          ann.conversation("bread"),
          EpisodeDraft.assistant("The starter needs a warmer shelf.")
              .metadata("title", "Sourdough")
              .metadata("ticket", "4021"));

      assertThat(memory.recall(ann, "What does the starter need?").asPrompt())
          .contains("warmer shelf", "ticket=4021")
          .doesNotContain("Sourdough");
    }
  }
}
