package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.testing.Recorded;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of the manual's page on privacy. */
class PrivacyExamplesTest {
  private final MemoryScope ann = MemoryScope.user("ann");

  @Test
  void anApplicationAddsARedactionOfItsOwn() {
    Engram memory =
        Engram.builder()
            .inMemory()
            .redactor(text -> text.replaceAll("\\b\\d{3}-\\d{2}-\\d{4}\\b", "[ssn]"))
            .build();
    try (memory) {
      assertThat(memory.record(ann, "Mine is 000-12-3456.", "My password is hunter2").episodes())
          .extracting(EpisodicEntry::text)
          .containsExactly("Mine is [ssn].", "My password is [redacted]");
    }
  }

  @Test
  void aVisitorSignsUpAndLaterMovesToAnEncryptedStore(@TempDir Path folder) throws IOException {
    String store = folder.resolve("memory.db").toString();
    Path keyFolder = folder.resolve("keys");
    Path file = folder.resolve("ann.jsonl");
    String cookie = "cookie";

    Engram encrypted =
        Engram.builder().store(store).encryption(FileKeyProvider.in(keyFolder)).build();
    try (encrypted;
        Engram memory = Engram.inMemory()) {
      memory.record(MemoryScope.visitor(cookie), "My violin lessons are going well.", "Lovely.");

      memory.merge(MemoryScope.visitor(cookie), MemoryScope.user("ann"));

      try (OutputStream out = Files.newOutputStream(file)) {
        memory.exportTo(ann, out);
      }
      try (InputStream in = Files.newInputStream(file)) {
        encrypted.importFrom(in, ann);
      }

      encrypted.flush();
      assertThat(encrypted.recall(ann, "Which instrument am I learning?").asPrompt())
          .contains("violin");
    }
  }

  @Test
  void aPreviewCanKeepAnEpisode() {
    MemoryScope ann = MemoryScope.user("ann");
    try (Engram memory = Engram.inMemory()) {
      memory.record(ann, "I live in Ghent.", "Ghent is a fine city.");
      SemanticFact fact = memory.facts(ann).get("location").orElseThrow();

      Forgetting going = memory.previewForget(ann, fact.id());
      Tally erased = going.keeping(going.episodes().get(1).id()).erase();

      assertThat(erased.episodes()).isOne();
      assertThat(Recorded.texts(memory, ann))
          .containsExactly("I live in [forgotten].", "Ghent is a fine city.");
    }
  }
}
