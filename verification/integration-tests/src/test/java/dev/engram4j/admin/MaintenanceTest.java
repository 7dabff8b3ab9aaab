package dev.engram4j.admin;

import static dev.engram4j.admin.ProgressListener.NONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MaintenanceTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;

  private static EngramBuilder at(String location, String embedder) {
    return Engram.builder()
        .store(location)
        .storeTimeout(Duration.ofMinutes(1))
        .embedder(new WordEmbedder(embedder));
  }

  private String file(String name) {
    return folder.resolve(name).toString();
  }

  private static void fill(EngramBuilder builder) {
    try (Engram memory = builder.extractFacts(false).build()) {
      memory.record(ANN, "The kayak is green.", "Noted.");
      memory.flush();
    }
  }

  private static void assertRemembers(EngramBuilder builder) {
    try (Engram memory = builder.build()) {
      assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("The kayak is green.");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aStoreOfAnotherEmbedderIsVerifiedCopiedAndReindexed(TestStore kind) {
    String location = kind.freshLocation(folder);
    String backup = file("backup.db");
    fill(at(location, "old"));
    assertThatThrownBy(at(location, "new")::build).hasMessageContaining("reindex");
    Embedder next = new WordEmbedder("new");
    List<String> log = new ArrayList<>();

    try (Maintenance store = Engram.builder().store(location).embedder(next).maintenance()) {
      if (store.verify(ProgressListener.NONE).problems().isEmpty()) {
        store.copyTo(Engram.builder().store(backup), ProgressListener.NONE);
        store.reindex((stage, done, total) -> log.add(stage + " " + done + "/" + total));
      }
    }

    assertThat(log).startsWith("Reading 0/1").contains("Embedding 0/2").endsWith("Embedding 2/2");
    assertRemembers(at(backup, "old"));
    assertRemembers(at(location, "new"));
    try (Maintenance store = at(location, "new").maintenance()) {
      assertThat(store.pruneVectors(NONE)).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOpenMemoryIsVerifiedCopiedAndReindexedThroughItsAdmin(TestStore kind) {
    String location = kind.freshLocation(folder);
    String backup = file("backup.db");
    Embedder next = new WordEmbedder("new");
    fill(at(location, "old"));

    try (Engram memory = at(location, "old").build()) {
      Maintenance store = memory.admin().maintenance();
      if (store.verify(ProgressListener.NONE).problems().isEmpty()) {
        store.copyTo(Engram.builder().store(backup), ProgressListener.NONE);
        store.reindex(next, ProgressListener.NONE);
      }
      store.close();

      assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("The kayak is green.");
    }
    assertRemembers(at(backup, "old"));
    assertRemembers(at(location, "new"));
  }

  @Test
  void anOpenMemoryLendsItsKeysAndEmbedderAndWorksOnAfterARepair() {
    EngramBuilder builder =
        at(file("m.db"), "old").encryption(FileKeyProvider.in(folder.resolve("keys")));
    fill(builder);
    try (Engram memory = builder.build()) {
      memory.facts(ANN).put("boat", "canoe");
    }
    try (Store raw = Stores.open(file("m.db"), StoreOptions.defaults())) {
      raw.overwrite(Names.journal(ANN), Map.of(1L, new byte[] {1, 2, 3}));
    }

    try (Engram memory = builder.build();
        Maintenance store = memory.admin().maintenance()) {
      assertThatThrownBy(() -> memory.facts(ANN).get("boat")).isInstanceOf(EngramException.class);
      assertThat(store.verify(NONE).isByChecksumOnly()).isFalse();
      assertThat(store.repair(NONE).repairs()).hasSize(1);
      assertThat(store.reindex(NONE).memories()).isOne();
      assertThat(memory.facts(ANN).get("boat")).isPresent();
    }
  }

  @Test
  void oneTenantsAdminAndAClosedMemoryRefuseMaintenance() {
    Engram memory = at(file("m.db"), "old").build();
    Maintenance store = memory.admin().maintenance();

    assertThatThrownBy(memory.admin().tenant("acme")::maintenance)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("all tenants");
    memory.close();
    assertThatThrownBy(() -> store.verify(NONE))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void aDamagedManifestIsFoundLeftAloneAndThenRepaired() {
    String location = TestStore.SQLITE.freshLocation(folder);
    fill(at(location, "old"));
    try (Store raw = Stores.open(location, StoreOptions.defaults())) {
      raw.overwrite("store", Map.of(1L, new byte[] {'{'}));
    }

    try (Maintenance store = at(location, "old").maintenance()) {
      assertThat(store.verify(NONE).problems()).singleElement().asString().contains("manifest");
      assertThatThrownBy(at(location, "old")::build).hasMessageContaining("manifest");
      assertThatThrownBy(() -> store.copyTo(at(file("copy.db"), "old"), NONE))
          .hasMessageContaining("manifest");
      assertThat(folder.resolve("copy.db")).doesNotExist();

      VerifyResult repaired = store.repair(NONE);

      assertThat(repaired.repairs()).hasSize(1);
      assertThat(repaired.problems()).isEmpty();
    }
    assertRemembers(at(location, "old"));
  }

  @Test
  void anEncryptedStoreIsCheckedAndCopiedWithoutItsKeysButNotReindexed() {
    KeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    fill(at(file("m.db"), "old").encryption(keys));

    try (Maintenance store = at(file("m.db"), "new").maintenance()) {
      assertThat(store.verify(NONE).isByChecksumOnly()).isTrue();
      CopyResult copied = store.copyTo(Engram.builder().store(file("copy.db")), NONE);
      assertThat(copied.target()).isEqualTo(file("copy.db"));
      assertThat(copied.owners()).isOne();
      assertThatThrownBy(() -> store.reindex(NONE)).hasMessageContaining("no keys were given");
    }
    try (Maintenance store = at(file("copy.db"), "new").encryption(keys).maintenance()) {
      assertThat(store.verify(NONE).isByChecksumOnly()).isFalse();
      assertThat(store.reindex(NONE).embedded()).isEqualTo(2);
    }
    assertRemembers(at(file("copy.db"), "new").encryption(keys));
  }

  @Test
  void anApplicationsOwnStoreStaysOpenAfterReindexing() {
    fill(at(file("m.db"), "old"));
    Store own = Stores.open(file("m.db"), StoreOptions.defaults());

    try (Maintenance store = at("unused", "new").store(own).maintenance()) {
      store.reindex(NONE);

      assertThat(store.verify(NONE).owners()).isOne();
    }
  }

  @Test
  void aMissingStoreIsNotCreated() {
    assertThatThrownBy(at(file("typo.db"), "old")::maintenance)
        .isInstanceOf(EngramException.class)
        .hasMessageContaining("There is no store at");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aListenerThatThrowsEndsTheJobAndTheNextRunFinishesIt() {
    fill(at(file("m.db"), "old"));
    ProgressListener cancel =
        (stage, done, total) -> {
          if (stage.equals("Embedding")) {
            throw new IllegalStateException("Cancelled");
          }
        };

    try (Maintenance store = at(file("m.db"), "new").maintenance()) {
      assertThatThrownBy(() -> store.reindex(cancel)).hasMessage("Cancelled");
      assertRemembers(at(file("m.db"), "old"));
      store.reindex(NONE);
    }
    assertRemembers(at(file("m.db"), "new"));
  }

  @Test
  void reindexingWithoutAnEmbedderAndUseAfterClosingAreRefused() {
    fill(at(file("m.db"), "old"));
    Maintenance store = at(file("m.db"), "old").keywordOnly().maintenance();

    assertThatThrownBy(() -> store.reindex(NONE)).hasMessageContaining("needs an embedder");
    store.close();
    assertThatThrownBy(() -> store.verify(NONE)).hasMessageContaining("closed");
  }
}
