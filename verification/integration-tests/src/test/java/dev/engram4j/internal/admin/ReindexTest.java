package dev.engram4j.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ReindexResult;
import dev.engram4j.internal.store.ChromaBrowser;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReindexTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path folder;
  private String location;
  private Store store;

  private void fill(TestStore kind) {
    location = kind.freshLocation(folder);
    store = Stores.open(location, StoreOptions.defaults().timeout(TIMEOUT));
    try (Engram memory = with("old").build()) {
      memory.record(
          ANN, IntStream.range(0, 99).mapToObj(i -> EpisodeDraft.assistant("note" + i)).toList());
      memory.facts(ANN).put("boat", "kayak");
      memory.flush();
    }
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
    }
  }

  private EngramBuilder with(String embedder) {
    return Engram.builder()
        .store(location)
        .storeTimeout(TIMEOUT)
        .embedder(new WordEmbedder(embedder));
  }

  @ParameterizedTest
  @EnumSource
  void theStoreChangesHandsAndNeedsNoMoreEmbedding(TestStore kind) {
    fill(kind);

    ReindexResult result =
        Tracked.job(progress -> Reindex.run(store, new WordEmbedder("new"), null, progress));

    assertThat(result).isEqualTo(new Reindex.ReindexReport(100, 100, List.of()));

    assertThatThrownBy(with("old")::build).hasMessageContainingAll("old", "new", "reindex");
    WordEmbedder embedder = new WordEmbedder("new");
    try (Engram memory = with("new").embedder(embedder).build()) {
      assertThat(memory.recall(ANN, "note7").episodes().get(0).text()).isEqualTo("note7");
      memory.flush();
      assertThat(embedder.texts).containsExactly("note7");
      memory.eraseOwner(ANN);
    }
    assertThat(store.blobKeys(Names.journal(ANN))).isEmpty();
    if (kind == TestStore.CHROMA) {
      assertThat(new ChromaBrowser(location).documents("old")).isEmpty();
      assertThat(new ChromaBrowser(location).documents("new")).isEmpty();
    }
  }

  @Test
  void aRunThatFailsLeavesTheOldEmbedderInChargeAndIsResumed() {
    fill(TestStore.SQLITE);
    WordEmbedder tiring =
        new WordEmbedder("new") {
          @Override
          public List<Embedding> embed(List<String> batch) {
            if (!texts.isEmpty()) {
              throw new IllegalStateException("Out of quota");
            }
            return super.embed(batch);
          }
        };
    assertThatThrownBy(() -> Tracked.job(progress -> Reindex.run(store, tiring, null, progress)))
        .hasMessageContaining("The embedder");
    with("old").build().close();

    WordEmbedder rested = new WordEmbedder("new");
    Tracked.job(progress -> Reindex.run(store, rested, null, progress));

    assertThat(rested.texts)
        .hasSize(100 - tiring.texts.size())
        .doesNotContainAnyElementsOf(tiring.texts);
  }

  @Test
  void goingBackIsFreeUntilTheOldVectorsArePruned() {
    fill(TestStore.SQLITE);
    Tracked.job(progress -> Reindex.run(store, new WordEmbedder("new"), null, progress));
    assertThat(
            Tracked.job(progress -> Reindex.run(store, new WordEmbedder("old"), null, progress))
                .embedded())
        .isZero();

    long pruned = Tracked.job(progress -> Reindex.prune(store, progress));
    assertThat(pruned).isEqualTo(100);
    assertThat(store.blobKeys(Names.journal(ANN))).hasSize(100);

    Tracked.job(progress -> Reindex.run(store, new WordEmbedder("new"), null, progress));
    assertThat(store.blobKeys(Names.journal(ANN))).hasSize(200);
  }

  @Test
  void anEncryptedStoreNeedsItsKeys() {
    fill(TestStore.SQLITE);
    FileKeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    try (Engram memory = with("old").encryption(keys).build()) {
      memory.facts(ANN).put("colour", "green");
    }

    assertThatThrownBy(
            () ->
                Tracked.job(
                    progress -> Reindex.run(store, new WordEmbedder("new"), null, progress)))
        .hasMessageContaining("encrypted");
    assertThat(
            Tracked.job(progress -> Reindex.run(store, new WordEmbedder("new"), keys, progress))
                .embedded())
        .isEqualTo(101);
  }
}
