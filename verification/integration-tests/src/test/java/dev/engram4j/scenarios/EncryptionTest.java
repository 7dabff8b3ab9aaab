package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.Traces.chat;
import static dev.engram4j.scenarios.Traces.uniqueWord;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class EncryptionTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope BO = MemoryScope.user("bo");
  private static final String VIOLIN = "My violin lessons are going well.";

  @TempDir Path data;
  @TempDir Path keys;

  @ParameterizedTest
  @EnumSource
  void noStoredFileHoldsAnyPlainText(TestStore kind) throws Exception {
    String[] words = Stream.generate(Traces::uniqueWord).limit(8).toArray(String[]::new);
    MemoryScope scope = MemoryScope.user(words[0]).tenant(words[1]).conversation(words[2]);
    String location = kind.freshLocation(data);
    try (Engram memory = encrypted(location)) {
      chat(memory, scope, VIOLIN + " " + words[3], "Lovely.");
      memory.record(scope, EpisodeDraft.event("Paid").metadata("invoice", words[4]));
      memory.facts(scope).put(words[5], words[6]);
      memory
          .chat()
          .windows()
          .append(scope, List.of(WindowMessage.of(WindowMessage.Type.USER, words[7])), 6);
      memory.flush();
    }
    // The same search must find what is not encrypted, or it would prove nothing.
    String control = uniqueWord();
    try (Engram plain = builder(kind.freshLocation(data)).keywordOnly().build()) {
      plain.record(ANN, EpisodeDraft.user(control));
    }

    Path files = Traces.filesOf(kind, data);
    assertThat(Traces.foundUnder(files, control)).containsExactly(control);
    assertThat(Traces.foundUnder(files, words)).isEmpty();
    try (Engram memory = encrypted(location)) {
      assertThat(memory.recall(scope.owner(), "Which instrument am I learning?").asPrompt())
          .contains(words[3]);
      assertThat(Traces.export(memory, scope.owner())).contains(words);
    }
  }

  @Test
  void vectorsAreEncryptedToo() {
    String text = Vectors.partToEmbed(Role.USER, VIOLIN);
    byte[] vectors = Vectors.of(text, new MiniLmEmbedder().embed(List.of(text)).get(0)).toBytes();
    String sample = new String(vectors, vectors.length - 48, 48, StandardCharsets.ISO_8859_1);
    String plain = TestStore.SQLITE.freshLocation(data);
    String secret = TestStore.SQLITE.freshLocation(data);

    assertThat(blobsAfterRecording(builder(plain).build(), plain)).contains(sample);
    assertThat(blobsAfterRecording(encrypted(secret), secret)).isNotEmpty().doesNotContain(sample);
  }

  @ParameterizedTest
  @EnumSource
  void otherKeysOrNoneAreRefusedAndTheRightOnesStillWork(TestStore kind, @TempDir Path otherKeys) {
    String location = kind.freshLocation(data);
    try (Engram memory = encrypted(location)) {
      memory.facts(ANN).put("city", "Oslo");
    }
    EngramBuilder withOtherKeys = builder(location).encryption(FileKeyProvider.in(otherKeys));

    assertThatThrownBy(withOtherKeys::build)
        .isInstanceOf(EngramException.class)
        .hasMessageContaining("Wrong or missing key");
    FileKeyProvider.in(otherKeys).getOrCreate("store");
    assertThatThrownBy(withOtherKeys::build).hasMessageContaining("Wrong key");
    assertThatThrownBy(builder(location)::build).hasMessageContaining("is encrypted");
    try (Engram memory = encrypted(location)) {
      assertThat(memory.facts(ANN).get("city")).isPresent();
    }
  }

  @Test
  void anOwnerWhoseKeyIsLostIsAnErrorNotAnEmptyMemoryAndCanStillBeErased() throws IOException {
    String location = recordAnnAndBo();
    Files.delete(keyOf(ANN));

    try (Engram memory = encrypted(location)) {
      assertThatThrownBy(() -> memory.recall(ANN, "violin")).hasMessageContaining("missing key");
      assertThatThrownBy(() -> memory.record(ANN, "Hello", "Hi"))
          .hasMessageContaining("missing key");
      assertThat(memory.episodes(BO).count()).isEqualTo(2);

      memory.eraseOwner(ANN);
      memory.record(ANN, "Hello", "Hi");
      assertThat(memory.episodes(ANN).count()).isEqualTo(2);
    }
  }

  @Test
  void erasingAnOwnerDestroysTheirKeySoThatEvenABackupCannotBeRead() throws IOException {
    String location = recordAnnAndBo();
    Path backup = Files.copy(Path.of(location), data.resolve("backup.db"));
    Path key = keyOf(ANN);

    try (Engram memory = encrypted(location)) {
      memory.eraseOwner(ANN);
      memory.record(ANN, "A new start", "Welcome");
    }

    assertThat(key).doesNotExist();
    try (Engram restored = encrypted(backup.toString())) {
      assertThatThrownBy(() -> restored.episodes(ANN).count()).hasMessageContaining("destroyed");
      assertThat(restored.episodes(BO).count()).isEqualTo(2);
    }
  }

  private String recordAnnAndBo() {
    String location = TestStore.SQLITE.freshLocation(data);
    try (Engram memory = encrypted(location)) {
      chat(memory, ANN.conversation("c"), VIOLIN, "Lovely.");
      chat(memory, BO.conversation("c"), "Hello", "Hi");
      memory.flush();
    }
    return location;
  }

  private Path keyOf(MemoryScope owner) throws IOException {
    try (Stream<Path> files = Files.list(keys)) {
      return files.filter(file -> file.toString().contains(Names.journal(owner))).findAny().get();
    }
  }

  private static String blobsAfterRecording(Engram memory, String location) {
    try (memory) {
      memory.record(ANN, EpisodeDraft.user(VIOLIN));
      memory.flush();
    }
    try (Store store = Stores.open(location, StoreOptions.defaults())) {
      String journal = Names.journal(ANN);
      return store.getBlobs(journal, store.blobKeys(journal)).values().stream()
          .map(blob -> new String(blob, StandardCharsets.ISO_8859_1))
          .reduce("", String::concat);
    }
  }

  private Engram encrypted(String location) {
    return builder(location).encryption(FileKeyProvider.in(keys)).build();
  }

  private static EngramBuilder builder(String location) {
    return Engram.builder().store(location).turnDeadline(Duration.ofMinutes(1));
  }
}
