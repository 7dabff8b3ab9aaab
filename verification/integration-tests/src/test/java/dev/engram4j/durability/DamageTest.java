package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.verify;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Recorded.texts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.admin.CopyResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.VerifyResult;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.LossyStore;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store in which one commit or blob is no longer what was written. */
class DamageTest {
  private static final MemoryScope ANN = MemoryScope.user("ann").tenant("acme");
  private static final MemoryScope BOB = MemoryScope.user("bob").tenant("acme");
  private static final MemoryScope WIKI = MemoryScope.shared("wiki").tenant("acme");

  private final Events events = new Events();
  private @TempDir Path folder;
  private LossyStore lossy;
  private Store store;
  private KeyProvider keys;

  enum Damage {
    CUT,
    ZEROED,
    MISSING,
    ONE_DIGIT
  }

  static Stream<Arguments> cases() {
    return Stream.of(TestStore.values())
        .flatMap(kind -> Stream.of(Damage.values()).map(damage -> Arguments.of(kind, damage)));
  }

  @AfterEach
  void close() {
    Optional.ofNullable(lossy).ifPresent(LossyStore::close);
  }

  @ParameterizedTest
  @MethodSource("cases")
  void theErrorAndVerifyNameOwnerAndCommitAndRepairKeepsTheRest(TestStore kind, Damage damage) {
    fill(() -> kind.openFresh(folder));
    try (Engram warm = open()) {
      assertThat(texts(warm, ANN)).hasSize(6);
      damage(ANN, 2, damage);
      try (Engram memory = open()) {
        assertThatThrownBy(() -> memory.recall(ANN, "room"))
            .hasMessageContainingAll("commit 2 of " + ANN, "verify --repair");
        assertThatThrownBy(() -> memory.record(ANN, "More", "Fine"))
            .hasMessageContaining("commit 2");
        assertThat(verify(store, null, false).problems())
            .singleElement()
            .asString()
            .contains("commit 2 of " + ANN);

        VerifyResult repaired = verify(store, null, true);

        assertThat(repaired.problems()).isEmpty();
        assertThat(repaired.repairs())
            .singleElement()
            .asString()
            .contains("commit 2 of " + ANN, "after the episode of");
        assertThat(verify(store, null, false).problems()).isEmpty();
        for (Engram each : List.of(memory, warm)) {
          assertThat(texts(each, ANN))
              .containsExactly("Room 101?", "Room 101!", "Room 303?", "Room 303!");
        }
        assertThat(Fixtures.stored(store, ANN)).doesNotContain("Room 2", "Room 902");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("cases")
  void othersAreCopiedASharedSpacesReadersKeepTheirOwnAndAllCanBeErased(
      TestStore kind, Damage damage) {
    fill(() -> kind.openFresh(folder));
    damage(ANN, 1, damage);
    damage(WIKI, 2, damage);
    Store target = Stores.inMemory();

    CopyResult copied =
        Engram.builder()
            .store(store)
            .maintenance()
            .copyTo(Engram.builder().store(target), ProgressListener.NONE);

    assertThat(copied.skipped()).hasSize(2).anyMatch(line -> line.contains("commit 1 of " + ANN));
    assertThat(target.journals(Names.tenantPrefix("acme"))).containsExactly(Names.journal(BOB));
    try (Engram memory = open()) {
      assertThat(Fixtures.prompt(memory, BOB, Query.of("Room 101").alsoRead(WIKI)).orElseThrow())
          .contains("Room 101");
      await()
          .untilAsserted(
              () ->
                  assertThat(events.degraded)
                      .singleElement()
                      .asString()
                      .contains("commit 2 of " + WIKI));

      memory.eraseOwner(WIKI);
      assertThat(texts(memory, WIKI)).isEmpty();
      memory.eraseTenant("acme");

      for (MemoryScope owner : List.of(ANN, BOB, WIKI)) {
        assertThat(texts(memory, owner)).isEmpty();
        assertThat(Fixtures.stored(store, owner)).doesNotContain("Room");
      }
      assertThat(verify(store, null, false).problems()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anEncryptedStoreIsVerifiedWithoutKeysAndRepairedWithThem(Damage damage) {
    keys = FileKeyProvider.in(folder);
    fill(Stores::inMemory);
    damage(ANN, 2, damage);

    assertThat(verify(store, null, false).problems())
        .singleElement()
        .asString()
        .contains("commit 2 of the journal");
    assertThatThrownBy(() -> verify(store, null, true)).hasMessageContaining("no keys were given");
    assertThat(verify(store, keys, true).repairs())
        .singleElement()
        .asString()
        .contains("commit 2 of " + ANN);
    try (Engram memory = open()) {
      assertThat(texts(memory, ANN)).hasSize(4);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutCommitIsFoundEvenWithoutAChecksum(boolean isEncrypted) {
    keys = isEncrypted ? FileKeyProvider.in(folder) : null;
    fill(Stores::inMemory);
    byte[] old = Fixtures.withoutChecksum(store.read(Names.journal(ANN), 1, 1).get(0));
    store.overwrite(Names.journal(ANN), Map.of(1L, Arrays.copyOf(old, old.length - 9)));

    assertThat(verify(store, keys, true).repairs())
        .singleElement()
        .asString()
        .contains("commit 1 of " + ANN);
    try (Engram memory = open()) {
      assertThat(texts(memory, ANN)).hasSize(4);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedVectorOrWindowMessageFailsNoTurnAndTheVectorIsMadeAgain(TestStore kind) {
    fill(() -> kind.openFresh(folder));
    try (Engram memory = Fixtures.engine(store)) {
      memory.recall(ANN, "room");
      memory.flush();
    }
    String journal = Names.journal(ANN);
    Map<String, byte[]> blobs = new HashMap<>(store.getBlobs(journal, store.blobKeys(journal)));
    blobs.replaceAll((key, bytes) -> Arrays.copyOf(bytes, bytes.length / 2));
    store.deleteBlobs(journal, List.copyOf(blobs.keySet()));
    store.putBlobs(journal, blobs);

    try (Engram memory = Fixtures.engine(store)) {
      Turns.Begun begun = Turns.begin(memory.chat(), ANN.conversation("c"), Query.of("Room"));
      assertThat(begun.window()).extracting(WindowMessage::text).isEqualTo(texts(memory, ANN));
      assertThat(memory.recall(ANN, "Room 202").asPrompt()).contains("Room 202");
      memory.flush();
    }

    assertThat(verify(store, null, true).repairs())
        .hasSize(3)
        .allMatch(line -> line.contains("message of a window"));
    assertThat(store.blobKeys(journal)).hasSize(6).allMatch(Names::isVectorBlob);
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"form", "{\"format\":1,\"embedder\":\"altered\",\"checksum\":1}", ""})
  void aDamagedOrMissingManifestIsNamedAndRepaired(String bytes) {
    fill(Stores::inMemory);
    if (bytes.isEmpty()) {
      lossy.loseCommits(Manifest.JOURNAL, 1, 1);
    } else {
      store.overwrite(Manifest.JOURNAL, Map.of(1L, bytes.getBytes(UTF_8)));
      assertThatThrownBy(this::open).hasMessageContainingAll("manifest", "verify --repair");
    }

    assertThat(verify(store, null, true).repairs()).hasSize(1);
    try (Engram memory = open()) {
      assertThat(texts(memory, ANN)).hasSize(6);
    }
  }

  @Test
  void erasingATenantGoesPastAnOwnerThatFailsAndThenReportsIt() {
    fill(Stores::inMemory);
    String first = store.journals(Names.tenantPrefix("acme")).get(0);
    Store failing =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (arguments != null && first.equals(arguments[0])) {
                throw Fixtures.fault();
              }
              return call.get();
            });
    try (Engram memory = Fixtures.engine(failing);
        Engram healthy = open()) {
      assertThatThrownBy(() -> memory.eraseTenant("acme"))
          .hasMessage(Fixtures.fault().getMessage());

      assertThat(Stream.of(ANN, BOB, WIKI).filter(owner -> !texts(healthy, owner).isEmpty()))
          .hasSize(1);
    }
  }

  private void fill(Supplier<Store> fresh) {
    lossy = new LossyStore(fresh);
    store = lossy.store();
    try (Engram memory = open()) {
      for (MemoryScope owner : List.of(ANN, BOB, WIKI)) {
        for (String room : List.of("Room 101", "Room 202", "Room 303")) {
          complete(
              memory.chat(),
              owner.conversation("c"),
              "t" + room.charAt(5),
              room + "?",
              room + "!",
              10);
        }
      }
    }
  }

  private Engram open() {
    return Fixtures.engine(
        store,
        settings -> {
          settings.keywordOnly().listener(events);
          Optional.ofNullable(keys).ifPresent(settings::encryption);
        });
  }

  private void damage(MemoryScope owner, long slot, Damage damage) {
    String journal = Names.journal(owner);
    byte[] bytes = store.read(journal, slot, 1).get(0);
    switch (damage) {
      case CUT -> store.overwrite(journal, Map.of(slot, Arrays.copyOf(bytes, bytes.length / 2)));
      case ZEROED -> store.overwrite(journal, Map.of(slot, new byte[bytes.length]));
      case MISSING -> lossy.loseCommits(journal, slot, slot);
      case ONE_DIGIT -> {
        int digit = new String(bytes, ISO_8859_1).indexOf("Room ") + "Room ".length();
        bytes[keys == null ? digit : bytes.length / 2] ^= '2' ^ '9';
        store.overwrite(journal, Map.of(slot, bytes));
      }
    }
  }
}
