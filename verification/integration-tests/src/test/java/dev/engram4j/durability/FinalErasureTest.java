package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.stored;
import static dev.engram4j.durability.Fixtures.window;
import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.TOOL;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;
import static dev.engram4j.testing.Recorded.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.TestCaller;
import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The routes by which erased text could come back, and what an erasure must not hold up. */
@Timeout(120)
class FinalErasureTest {
  private static final String SECRET = "The safe's \"code\" is Zanzibar";

  private final Store store = Stores.inMemory();
  private volatile Intercepted.Interceptor around = (method, arguments, call) -> call.get();
  private final Engram memory =
      open(
          Intercepted.store(
              store, (method, arguments, call) -> around.around(method, arguments, call)));
  private final Engram other = open(store);

  enum Erasure {
    EPISODE,
    TURN,
    CORRECTION,
    CONVERSATION,
    OWNER;

    void of(Engram memory, MemoryScope owner) {
      switch (this) {
        case EPISODE -> memory.erase(owner, "secret.q");
        case TURN -> memory.episodes(owner).turn("secret").orElseThrow().retract();
        case CORRECTION -> memory.episodes(owner).correct("secret.q", "Nothing");
        case CONVERSATION -> memory.eraseConversation(owner.conversation("told"));
        case OWNER -> memory.eraseOwner(owner);
      }
    }
  }

  @AfterEach
  void close() {
    memory.close();
    other.close();
  }

  @ParameterizedTest
  @EnumSource
  void theNextErasureTakesTheVectorsThatADyingInstanceLeftOfTheLast(
      TestStore kind, @TempDir Path folder) {
    try (Store real = kind.openFresh(folder);
        Engram writer = Fixtures.engine(real)) {
      String journal = Names.journal(ANN);
      String first = writer.record(ANN, EpisodeDraft.user("One")).episodes().get(0).id();
      writer.flush();
      Map<String, byte[]> vectors = real.getBlobs(journal, real.blobKeys(journal));
      String second = writer.record(ANN, EpisodeDraft.user("Two")).episodes().get(0).id();
      writer.flush();
      writer.erase(ANN, first);
      real.putBlobs(journal, vectors);

      writer.erase(ANN, second);

      assertThat(vectors).isNotEmpty();
      assertThat(real.blobKeys(journal)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void itReachesTheAccountWhereverInAMergeItFallsAndIfTheMergeIsCutShortThere(Erasure erasure) {
    for (boolean isCutShort : List.of(false, true)) {
      boolean wasInMerge = true;
      for (int at = 0; wasInMerge; at++) {
        MemoryScope visitor = MemoryScope.visitor("v" + at + isCutShort);
        MemoryScope account = MemoryScope.user("u" + at + isCutShort);
        tell(visitor);
        other.record(account, EpisodeDraft.user("The account's own").id("secret.q"));
        AtomicInteger calls = new AtomicInteger(at);
        AtomicBoolean erased = new AtomicBoolean();
        around =
            (method, arguments, call) -> {
              if (calls.getAndDecrement() == 0 && !texts(other, visitor).isEmpty()) {
                erasure.of(other, visitor);
                erased.set(true);
              } else if (isCutShort && calls.get() < -1) {
                throw Fixtures.fault();
              }
              return call.get();
            };
        var unused = catchThrowable(() -> memory.merge(visitor, account));
        wasInMerge = erased.get();
        if (wasInMerge) {
          assertThat(texts(other, account))
              .as("at call %d", at)
              .doesNotContain(SECRET)
              .contains("The account's own");
          other.merge(visitor, account);
          assertThat(stored(store, account)).as("at call %d", at).doesNotContain("Zanzibar");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void itReachesARecallsResultInAnotherConversationsWindowAndInALinkedOne(Erasure erasure) {
    tell(ANN);
    MemoryScope linked = MemoryScope.visitor("web").conversation("web");
    Chat chat = other.chat();
    complete(chat, ANN.conversation("asked"), "earlier", "Hello", "Hi", 20);
    Turns.linked(chat, ANN.conversation("asked"), "t", linked).complete("", recallRound());
    chat.windows().replace(linked, recallRound());
    assertThat(stored(store, linked.owner())).contains("Zanzibar");

    erasure.of(memory, ANN);

    assertThat(stored(store, ANN) + stored(store, linked.owner())).doesNotContain("Zanzibar");
    assertThat(window(other, ANN.conversation("asked")))
        .isEqualTo(erasure == Erasure.OWNER ? List.of() : List.of("Hello", "Hi"));
  }

  @Test
  void itReachesARecallsResultInATurnThatIsUnderWay() {
    tell(ANN);
    ChatTurn turn = begin(ANN.conversation("asked"), "What was it?");
    List<WindowMessage> messages = recallRound();

    other.erase(ANN, "secret.q");
    turn.complete("Found it", messages);

    assertThat(stored(store, ANN)).doesNotContain("Zanzibar");
    assertThat(window(other, ANN.conversation("asked")))
        .containsExactly("What was it?", "Found it");
  }

  @ParameterizedTest
  @ValueSource(strings = {"owner", "conversation", "tenant"})
  void aTurnThatWasInFlightIsNotStoredEvenIfItIsTheFirstButTheNextOneIs(String erased) {
    MemoryScope chat = ANN.tenant("acme").conversation("c");
    ChatTurn turn = begin(chat, SECRET);

    switch (erased) {
      case "owner" -> other.eraseOwner(chat.owner());
      case "conversation" -> other.eraseConversation(chat);
      default -> memory.eraseTenant("acme");
    }
    turn.complete("Noted", List.of(WindowMessage.of(USER, SECRET)));
    begin(chat, "Later").complete("Fine", List.of());

    assertThat(stored(store, chat.owner())).doesNotContain("Zanzibar");
    assertThat(texts(other, chat)).containsExactly("Later", "Fine");
  }

  @ParameterizedTest
  @CsvSource({
    "My sister is called Ottoline., My sister is a nurse.",
    "My dog Ottoline is three., My dog is allergic to chicken.",
    "My wife Ottoline is a pilot., My wife works at Boeing."
  })
  void aNameLeavesOtherMessagesFactsWithItsLastMention(String naming, String later) {
    memory.record(ANN, EpisodeDraft.user(naming).id("first"));
    memory.record(ANN, EpisodeDraft.user(later));
    memory.record(ANN, EpisodeDraft.user("I rang Ottoline today. I live in Leeds.").id("second"));
    memory.record(ANN, EpisodeDraft.user("I work at Initech."));

    memory.erase(ANN, "first");
    assertThat(memory.facts(ANN).list()).anyMatch(fact -> fact.text().contains("Ottoline"));
    memory.erase(ANN, "second");

    assertThat(stored(store, ANN)).doesNotContain("Ottoline").contains(later);
    assertThat(memory.facts(ANN).list()).extracting(SemanticFact::value).contains("Initech");
  }

  @Test
  void anErasureThatWaitsForTheStoreHoldsUpNoRecallOfItsOwnerAndNoWriteOfAnother() {
    other.record(ANN, "The kayak is green", "Noted");
    tell(ANN);
    memory.recall(ANN, "kayak");
    Thread eraser = Thread.currentThread();
    AtomicInteger calls = new AtomicInteger();
    around =
        (method, arguments, call) -> {
          if (Thread.currentThread().equals(eraser) && calls.incrementAndGet() < 12) {
            CompletableFuture.runAsync(
                    () -> {
                      // A commit to apply makes the recall need the view's write lock.
                      if (!method.equals("append")) {
                        other.record(ANN, "Meanwhile", "Noted");
                      }
                      assertThat(memory.recall(ANN, "kayak").asPrompt()).contains("green");
                      memory.record(BOB, "Hello", "Hi");
                    })
                .orTimeout(1, TimeUnit.MINUTES)
                .join();
          }
          return call.get();
        };

    memory.eraseConversation(ANN.conversation("told"));

    assertThat(stored(store, ANN)).doesNotContain("Zanzibar");
  }

  @ParameterizedTest
  @EnumSource
  void aConversationInALongJournalIsErasedWhileAnotherInstanceWritesEveryTenMilliseconds(
      TestStore kind, @TempDir Path folder) {
    String location = kind.freshLocation(folder);
    AtomicBoolean erasing = new AtomicBoolean(true);
    try (Store slow = Stores.open(location, TestStore.PATIENT);
        Engram writer = open(Stores.open(location, TestStore.PATIENT));
        Engram eraser =
            open(Intercepted.store(slow, FinalErasureTest::atFiveMillisecondsACommit))) {
      complete(writer.chat(), ANN.conversation("told"), "secret", SECRET, "Noted", 10);
      IntStream.range(0, 100).forEach(i -> writer.record(ANN, EpisodeDraft.event("Filler")));
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(
              () -> {
                while (erasing.get()) {
                  writer.record(ANN.conversation("busy"), EpisodeDraft.event("More"));
                  LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                }
              });
      try {
        assertThat(eraser.eraseConversation(ANN.conversation("told")).episodes()).isEqualTo(2);
      } finally {
        erasing.set(false);
        writing.join();
      }
      assertThat(stored(slow, ANN)).doesNotContain("Zanzibar");
    }
  }

  /** Makes reading the whole journal take far longer than the other writer's pauses. */
  private static Object atFiveMillisecondsACommit(
      String method, Object[] arguments, Supplier<Object> call) {
    Object result = call.get();
    if (method.equals("read") && result instanceof List<?> commits) {
      LockSupport.parkNanos(Duration.ofMillis(5L * commits.size()).toNanos());
    }
    return result;
  }

  private void tell(MemoryScope owner) {
    complete(other.chat(), owner.conversation("told"), "secret", SECRET, "Noted", 10);
  }

  private ChatTurn begin(MemoryScope scope, String message) {
    ChatTurn turn =
        memory
            .chat()
            .openTurn(
                scope,
                UUID.randomUUID().toString(),
                "test",
                Query.of(message),
                WindowLimit.defaults());
    turn.userSaid(message, null);
    turn.begin(Set.of());
    return turn;
  }

  private List<WindowMessage> recallRound() {
    String result =
        MemoryTools.RECALL
            .call(new TestCaller(other, ANN, "test"), "{\"query\":\"safe code\"}")
            .text();
    assertThat(result).contains("Zanzibar");
    return List.of(
        WindowMessage.of(USER, "What was it?"),
        WindowMessage.of(ASSISTANT, null, List.of("call"), "{}"),
        WindowMessage.of(TOOL, result, List.of("call"), null),
        WindowMessage.of(ASSISTANT, "Found it"));
  }

  private static Engram open(Store store) {
    return Fixtures.engine(store, settings -> settings.keywordOnly().executor(never -> {}));
  }
}
