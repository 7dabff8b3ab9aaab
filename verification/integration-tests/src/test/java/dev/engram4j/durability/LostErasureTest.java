package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.LossyStore;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An erasure outranks what was said before it, whatever the store loses. */
class LostErasureTest {
  private static final MemoryScope CY = MemoryScope.user("cy").tenant("acme");
  private static final MemoryScope CHAT = CY.conversation("chat");

  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final List<AutoCloseable> opened = new ArrayList<>();
  private final LossyStore lossy = new LossyStore(Stores::inMemory);
  private @TempDir Path folder;
  private Consumer<EngramBuilder> settings = builder -> {};
  private volatile boolean isCutOff;
  private int turns;

  @AfterEach
  void close() throws Exception {
    Collections.reverse(opened);
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CHROMA", "POSTGRES", "MARIADB", "REDIS"})
  void erasuresOutliveTheRestoreOfARealServer(TestStore kind) throws Exception {
    kind.server();
    OwnServer server = new OwnServer(kind, folder);
    opened.add(server);
    String location = server.start();
    Engram erasing = open(location);
    Engram away = open(location);
    say(away, ANN.conversation("chat"), "I live in Ghent.");
    say(away, BOB.conversation("chat"), "I live in Lille.");
    say(away, CHAT, "I live in Bruges.");
    server.backUp();
    await().ignoreExceptions().until(() -> erasing.eraseOwner(BOB) != null);
    for (int i = 0; i < 5; i++) {
      await().ignoreExceptions().until(() -> away.record(ANN, "Lost", "Lost") != null);
    }
    isCutOff = true;
    say(away, ANN.conversation("chat"), "This one waits.");

    server.restore();
    clock.advance(Duration.ofSeconds(1));
    // An instance that has read nothing writes its marker below where the waiting turn began.
    open(location, false).eraseOwner(ANN);
    isCutOff = false;
    await().ignoreExceptions().untilAsserted(away::flush);

    Engram fresh = open(location);
    assertThat(fresh.episodes(ANN).count()).isZero();
    assertThat(erasing.episodes(BOB).count()).isZero();
    assertThat(fresh.episodes(BOB).count()).isZero();
    assertThat(fresh.episodes(CY).count()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void aWaitingTurnDoesNotOutliveAnErasureThatFollowsARestore(TestStore kind) {
    LossyStore real = new LossyStore(() -> kind.openFresh(folder));
    opened.add(real);
    Engram away = open(real.store(), true);
    say(away, CHAT, "I live in Ghent.");
    int backup = real.writes();
    List.of("One.", "Two.", "Three.").forEach(lost -> say(away, CHAT, lost));
    isCutOff = true;
    say(away, CHAT, "This one waits.");

    real.loseAfter(backup, write -> false);
    clock.advance(Duration.ofSeconds(1));
    open(real.store(), false).eraseOwner(CY);
    isCutOff = false;

    assertThat(away.episodes(CY).count()).isZero();
    assertThat(Fixtures.stored(real.store(), CY)).doesNotContain("waits", "Ghent");
  }

  static Stream<Named<BiConsumer<LostErasureTest, Engram>>> waysToErase() {
    return Stream.of(
        named("the owner", (test, memory) -> memory.eraseOwner(CY)),
        named("the tenant", (test, memory) -> memory.eraseTenant("acme")),
        named(
            "a purge",
            (test, memory) -> memory.admin().purge(test.clock.instant(), ProgressListener.NONE)),
        named("the conversation", (test, memory) -> memory.eraseConversation(CHAT)),
        named("the message", (test, memory) -> memory.erase(CY, "t1.q")),
        named("the turn", (test, memory) -> memory.episodes(CY).turn("t1").orElseThrow().retract()),
        named(
            "a correction",
            (test, memory) -> memory.episodes(CY).correct("t1.q", "The kayak is red.")),
        named("the fact", (test, memory) -> memory.forget(CY, factOf(memory, CY, "Ghent"))));
  }

  @ParameterizedTest
  @MethodSource("waysToErase")
  void anInstanceRepeatsEachKindOfErasure(BiConsumer<LostErasureTest, Engram> erasure) {
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I live in Ghent. The kayak is red.");
    say(memory, CY.conversation("other"), "I like jazz.");
    memory.flush();
    int backup = lossy.writes();
    clock.advance(Duration.ofSeconds(1));
    erasure.accept(this, memory);
    List<String> left = Recorded.texts(memory, CY);

    lossy.loseAfter(backup, write -> false);

    assertThat(Recorded.texts(memory, CY)).isEqualTo(left);
    assertThat(Recorded.texts(open(lossy.store(), false), CY)).isEqualTo(left);
    assertThat(Fixtures.stored(lossy.store(), CY)).doesNotContain("Ghent");
  }

  @Test
  void aLostRequestToForgetIsMadeAgainAndCanStillBeUndone() {
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I live in Ghent. The kayak is red.");
    int backup = lossy.writes();
    say(memory, CHAT, "Please forget where I live.");

    lossy.loseAfter(backup, write -> false);

    assertThat(memory.recall(CY, "Is the kayak red?").asPrompt()).contains("kayak is red");
    assertThat(memory.recall(CY, "Do I live in Ghent?").asPrompt()).doesNotContain("Ghent");
    assertThat(Fixtures.window(memory, CHAT)).noneMatch(text -> text.contains("Ghent"));
    memory.undoForgetRequest(CY, "t2");
    assertThat(memory.recall(CY, "Where do I live?").asPrompt()).contains("Ghent");
  }

  @Test
  void aTurnThatWasRetractedWhileForgottenStaysGoneThoughAnUndoHadRenumberedIt() {
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I live in Ghent.");
    int backup = lossy.writes();
    say(memory, CHAT, "Please forget where I live.");
    memory.undoForgetRequest(CY, "t2");
    say(memory, CHAT, "Please forget where I live.");
    memory.episodes(CY).turn("t1").orElseThrow().retract();

    lossy.loseAfter(backup, write -> false);

    assertThat(Recorded.texts(memory, CY)).isEmpty();
  }

  @Test
  void whatWasSaidAfterALostErasureStaysAndWhatWaitedFromBeforeItGoes() {
    Engram erasing = open(lossy.store(), false);
    Engram away = open(lossy.store(), true);
    say(away, CHAT, "I live in Ghent.");
    int backup = lossy.writes();
    isCutOff = true;
    say(away, CHAT, "This one waits.");
    clock.advance(Duration.ofSeconds(1));
    erasing.eraseOwner(CY);
    lossy.loseAfter(backup, write -> false);
    isCutOff = false;
    say(away, CHAT, "This one is new.");
    away.flush();

    assertThat(Recorded.texts(erasing, CY)).containsExactly("This one is new.", "Noted.");
    assertThat(Fixtures.window(away, CHAT)).containsExactly("This one is new.", "Noted.");
  }

  @Test
  void oneOwnersLossHasTheErasuresOfAllOthersRepeated() {
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I live in Ghent.");
    int backup = lossy.writes();
    memory.eraseTenant("acme");
    say(memory, ANN.conversation("chat"), "Hello.");

    lossy.loseAfter(backup, write -> false);
    memory.recall(ANN, "Hello.");

    await()
        .untilAsserted(
            () -> assertThat(Fixtures.stored(lossy.store(), CY)).doesNotContain("Ghent"));
  }

  @Test
  void aRepeatedCorrectionKeepsItsFacts() {
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I'm allergic to peanuts.");
    int backup = lossy.writes();
    memory.episodes(CY).correct("t1.q", "I'm allergic to cashews.");

    lossy.loseAfter(backup, write -> false);

    assertThat(memory.facts(CY).list())
        .singleElement()
        .matches(fact -> fact.value().equals("cashews") && fact.isPinned());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "something else",
        "the account",
        "all that is old",
        "its chat",
        "a fact",
        "on request"
      })
  void aLostMergeIsMadeAgainWithoutWhatWasErasedSince(String erased) {
    MemoryScope visitor = MemoryScope.visitor("cookie");
    Engram memory = open(lossy.store(), false);
    say(memory, visitor.conversation("chat"), "I live in Ghent.");
    Instant between = clock.instant().plusMillis(1);
    say(memory, visitor.conversation("other"), "I'm allergic to peanuts.");
    int backup = lossy.writes();
    memory.merge(visitor, ANN);
    clock.advance(Duration.ofSeconds(1));
    switch (erased) {
      case "the account" -> memory.eraseOwner(ANN);
      case "a fact" -> memory.forget(ANN, factOf(memory, ANN, "Ghent"));
      case "all that is old" -> memory.admin().purge(between, ProgressListener.NONE);
      case "its chat" -> memory.eraseConversation(ANN.conversation("chat"));
      case "on request" -> say(memory, ANN.conversation("chat"), "Please forget where I live.");
      default -> memory.record(ANN, "I like tea.", "Noted.").retract();
    }

    lossy.loseAfter(backup, write -> false);
    memory.flush();

    await()
        .untilAsserted(
            () -> assertThat(Fixtures.stored(lossy.store(), visitor)).doesNotContain("Ghent"));
    List<String> values = memory.facts(ANN).list().stream().map(SemanticFact::value).toList();
    assertThat(values.contains("Ghent")).isEqualTo(erased.equals("something else"));
    assertThat(values.contains("peanuts")).isNotEqualTo(erased.equals("the account"));
    assertThat(Fixtures.stored(lossy.store(), ANN).contains("Ghent"))
        .isEqualTo(erased.equals("something else"));
  }

  @Test
  void anOwnerWhoseKeyALostErasureDestroyedIsEmptyAndUsable() {
    KeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    settings = builder -> builder.encryption(keys);
    Engram memory = open(lossy.store(), false);
    say(memory, CHAT, "I live in Ghent.");
    int backup = lossy.writes();
    memory.eraseOwner(CY);

    lossy.loseAfter(backup, write -> false);
    say(memory, CHAT, "I am back.");

    assertThat(Recorded.texts(open(lossy.store(), false), CY))
        .containsExactly("I am back.", "Noted.");
  }

  @Test
  void aStoreThatComesBackEmptyGetsItsManifestAgain() {
    Engram memory = open(lossy.store(), false);
    lossy.loseAfter(0, write -> false);

    memory.record(BOB, "Hello.", "Hi.");

    assertThat(Manifest.read(lossy.store()).orElseThrow().embedder()).isNotNull();
  }

  private static String factOf(Engram memory, MemoryScope owner, String value) {
    return memory.facts(owner).list().stream()
        .filter(fact -> fact.value().equals(value))
        .findAny()
        .orElseThrow()
        .id();
  }

  private void say(Engram memory, MemoryScope scope, String message) {
    clock.advance(Duration.ofSeconds(1));
    Fixtures.complete(memory.chat(), scope, "t" + ++turns, message, "Noted.", 20);
  }

  private Engram open(String location) {
    return open(location, true);
  }

  private Engram open(String location, boolean canBeCutOff) {
    Store store = Stores.open(location, TestStore.PATIENT);
    opened.add(store);
    return open(store, canBeCutOff);
  }

  private Engram open(Store store, boolean canBeCutOff) {
    Store link =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              if (isCutOff && canBeCutOff) {
                throw Fixtures.fault();
              }
              return call.get();
            });
    Engram memory = Fixtures.engine(link, settings.andThen(builder -> builder.clock(clock)));
    opened.add(memory);
    return memory;
  }
}
