package dev.engram4j.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.CopyResult;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.internal.store.ChromaBrowser;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CopyTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope BOB = MemoryScope.user("bob").tenant("acme");

  @TempDir Path folder;
  private String source;

  @BeforeEach
  void fillSource() {
    source = TestStore.SQLITE.freshLocation(folder);
    use(
        source,
        memory -> {
          memory.record(
              ANN,
              EpisodeDraft.user("The kayak is green").id("kayak"),
              EpisodeDraft.assistant("Noted"));
          memory.record(BOB, EpisodeDraft.assistant("long ".repeat(20_000)));
          for (int i = 0; i < 210; i++) {
            memory.facts(BOB).put("count", "number " + i);
          }
        });
  }

  private static EngramBuilder builder(String location) {
    return Engram.builder()
        .store(location)
        .storeTimeout(Duration.ofMinutes(1))
        .embedder(new WordEmbedder());
  }

  private static void use(String location, Consumer<Engram> use) {
    try (Engram memory = builder(location).build()) {
      use.accept(memory);
      memory.flush();
    }
  }

  private static Store open(String location) {
    return Stores.open(location, TestStore.PATIENT);
  }

  private static CopyResult copy(String from, String to) {
    return copy(from, builder(to));
  }

  private static CopyResult copy(String from, EngramBuilder to) {
    try (Maintenance source = builder(from).maintenance()) {
      return Tracked.job(progress -> source.copyTo(to, progress));
    }
  }

  /** Opens a store that fails after each write that has landed. */
  private static Store flaky(String location) {
    return Intercepted.store(
        open(location),
        (method, arguments, call) -> {
          Object result = call.get();
          if ((method.equals("appendAll") && !((List<?>) arguments[2]).isEmpty())
              || (method.equals("putBlobs") && !((Map<?, ?>) arguments[1]).isEmpty())) {
            throw EngramException.retryable("Cut off.", null);
          }
          return result;
        });
  }

  private static Map<String, Integer> fingerprints(String location) {
    Map<String, Integer> all = new TreeMap<>();
    try (Store store = open(location)) {
      for (String journal : store.journals("")) {
        all.put(journal, Arrays.deepHashCode(store.read(journal, 1, 10_000).toArray()));
        store
            .getBlobs(journal, store.blobKeys(journal))
            .forEach((key, blob) -> all.put(journal + key, Arrays.hashCode(blob)));
      }
    }
    return all;
  }

  @ParameterizedTest
  @EnumSource
  void aCopyAndItsCopyHoldTheSameBytesAndFollowLaterWritesAndErasures(TestStore kind) {
    String target = kind.freshLocation(folder);
    String back = TestStore.SQLITE.freshLocation(folder);
    assertThat(copy(source, target).owners()).isEqualTo(2);

    use(source, memory -> memory.episodes(ANN).correct("kayak", "The kayak is red"));
    use(source, memory -> memory.eraseOwner(BOB));
    assertThat(copy(source, target).isExact()).isTrue();
    copy(target, back);

    assertThat(fingerprints(target)).isEqualTo(fingerprints(source)).isEqualTo(fingerprints(back));
    use(target, memory -> assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("is red"));
    if (kind == TestStore.CHROMA) {
      assertThat(new ChromaBrowser(target).documents("words")).containsExactly("The kayak is red");
    }
  }

  @Test
  void aCopyThatIsCutOffAfterEveryWriteStillArrives() {
    String location = TestStore.SQLITE.freshLocation(folder);
    AtomicInteger failures = new AtomicInteger();
    while (true) {
      try {
        copy(source, Engram.builder().store(flaky(location)));
        break;
      } catch (EngramException e) {
        assertThat(failures.incrementAndGet()).isLessThan(10);
      }
    }

    assertThat(failures).hasValue(6);
    assertThat(fingerprints(location)).isEqualTo(fingerprints(source));
  }

  @Test
  void aTargetWithMemoriesOfItsOwnIsRefusedAndKeepsThem() {
    String stranger = TestStore.SQLITE.freshLocation(folder);
    use(stranger, memory -> memory.record(ANN, "Another Ann", "Hello"));
    String diverged = TestStore.SQLITE.freshLocation(folder);
    copy(source, diverged);
    use(diverged, memory -> memory.record(ANN, "Said after the move", "Hello"));

    for (String target : new String[] {stranger, diverged}) {
      Map<String, Integer> before = fingerprints(target);
      assertThatThrownBy(() -> copy(source, target)).hasMessageContaining("Copy to an empty store");
      assertThat(fingerprints(target)).isEqualTo(before);
    }
  }

  @Test
  void anEncryptedStoreIsCopiedWithoutItsKeysAndGetsNoCatalog() {
    String target = TestStore.CHROMA.freshLocation(folder);
    String encrypted = TestStore.SQLITE.freshLocation(folder);
    FileKeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    try (Engram memory = builder(encrypted).encryption(keys).build()) {
      memory.record(ANN, "The kayak is green", "Noted");
      memory.flush();
    }

    copy(encrypted, target);

    try (Engram memory = builder(target).encryption(keys).build()) {
      assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("green");
    }
    assertThat(new ChromaBrowser(target).hasCatalog("words")).isFalse();
  }
}
