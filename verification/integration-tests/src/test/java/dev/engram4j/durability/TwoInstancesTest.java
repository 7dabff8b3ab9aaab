package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.window;
import static dev.engram4j.testing.Recorded.texts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(TestStore.class)
class TwoInstancesTest {
  private static final MemoryScope CHAT = ANN.conversation("chat");
  private static final StoreOptions PATIENT =
      StoreOptions.defaults().timeout(Duration.ofMinutes(1));

  @Parameter TestStore kind;
  private Store store;
  private Engram one;
  private Engram two;

  /** What becomes of the first instance's next append. */
  private final AtomicReference<Function<Supplier<Object>, Object>> nextAppend =
      new AtomicReference<>(Supplier::get);

  @BeforeEach
  void open(@TempDir Path folder) {
    String location = kind.freshLocation(folder);
    store = Stores.open(location, PATIENT);
    one =
        Fixtures.engine(
            Intercepted.store(
                store,
                (method, arguments, call) ->
                    method.equals("append")
                        ? nextAppend.getAndSet(Supplier::get).apply(call)
                        : call.get()),
            settings -> settings.executor(work -> {}));
    two = Fixtures.engine(Stores.open(location, PATIENT));
  }

  @AfterEach
  void close() {
    if (two != null) {
      one.close();
      two.close();
      store.close();
    }
  }

  private static String prompt(Engram memory, String text) {
    return Turns.begin(memory.chat(), ANN.conversation("later"), Query.of(text))
        .recollection()
        .orElseThrow()
        .asPrompt();
  }

  @Test
  void eachSeesTheOthersWriteCorrectionAndErasureOnItsNextTurn() {
    assertThat(prompt(two, "kayak")).isEmpty();

    complete(one.chat(), CHAT, "t", "The kayak is green", "Noted", 10);
    assertThat(prompt(two, "kayak")).contains("green");
    assertThat(window(two, CHAT)).containsExactly("The kayak is green", "Noted");

    two.episodes(ANN).correct("t.q", "The kayak is yellow");
    assertThat(prompt(one, "kayak")).contains("yellow").doesNotContain("green");
    assertThat(window(one, CHAT)).isEmpty();

    one.erase(ANN, "t.q");
    assertThat(prompt(two, "kayak")).doesNotContain("kayak");
    assertThat(Fixtures.stored(store, ANN)).doesNotContain("kayak");
  }

  @Test
  void anErasedConversationLeavesTheWindowOfAnInstanceThatWasFarBehind() {
    complete(one.chat(), CHAT, "t1", "q1", "a1", 2);
    complete(two.chat(), CHAT, "t2", "q2", "a2", 2);

    two.eraseConversation(CHAT);

    assertThat(window(one, CHAT)).isEmpty();
  }

  @Test
  void racingWritesToOneKeyLeaveOneCurrentValueAndAllInHistory() throws Exception {
    Races.run(4, i -> (i % 2 == 0 ? one : two).facts(ANN).put("email", i + "@example.org"));

    assertThat(one.facts(ANN).getAll("email")).hasSize(1).isEqualTo(two.facts(ANN).getAll("email"));
    assertThat(one.facts(ANN).history("email"))
        .extracting(SemanticFact::value)
        .containsExactlyInAnyOrder(
            "0@example.org", "1@example.org", "2@example.org", "3@example.org");
  }

  @Test
  void tabsWritingToOneConversationKeepEveryTurnAndAValidPrompt() throws Exception {
    Races.run(
        4, i -> complete((i % 2 == 0 ? one : two).chat(), CHAT, "t" + i, "q" + i, "a" + i, 20));

    List<WindowMessage> window = one.chat().readWindow(CHAT);
    assertThat(WindowRules.repair(window)).hasSize(8).isEqualTo(window);
    assertThat(String.join("", window(two, CHAT))).matches("(q(\\d)a\\2){4}");
    assertThat(texts(two, ANN)).isEqualTo(window(one, CHAT)).doesNotHaveDuplicates();
  }

  @Test
  void aFailedSaveIsInTheNextWindowOfItsOwnInstanceAndThenOfAll() {
    complete(one.chat(), CHAT, "t1", "q1", "a1", 2);
    nextAppend.set(
        call -> {
          throw Fixtures.fault();
        });

    assertThat(complete(one.chat(), CHAT, "t2", "q2", "a2", 2)).isEmpty();

    assertThat(window(one, CHAT)).containsExactly("q2", "a2");
    assertThat(window(two, CHAT)).containsExactly("q2", "a2");
  }

  @Test
  void aFactStaysIfTheWriteThatWouldEndItFails() {
    one.record(CHAT, "I jog every morning.", "Good.");
    nextAppend.set(
        call -> {
          throw Fixtures.fault();
        });

    assertThatThrownBy(() -> one.record(CHAT, "I no longer jog.", "Noted."))
        .isInstanceOf(EngramException.class);
    assertThat(one.facts(ANN).list()).hasSize(1).isEqualTo(two.facts(ANN).list());

    one.record(CHAT, "I no longer jog.", "Noted.");
    assertThat(two.facts(ANN).list()).isEmpty();
  }

  @Test
  void aWriteWhoseReplyWasLostIsNotDoubledByItsRetryOnEitherInstance() {
    List<EpisodeDraft> note = List.of(EpisodeDraft.user("Book room 3"));
    nextAppend.set(
        call -> {
          assertThat(call.get()).isEqualTo(true);
          throw Fixtures.fault();
        });
    assertThatThrownBy(() -> one.record(CHAT, note, "key")).isInstanceOf(EngramException.class);

    two.record(CHAT, note, "key");
    one.record(CHAT, note, "key");

    assertThat(texts(one, ANN)).containsExactly("Book room 3");
  }

  @Test
  void aWriteThatIsErasedBeforeItsReplyArrivesStaysErased() {
    nextAppend.set(
        call -> {
          assertThat(call.get()).isEqualTo(true);
          assertThat(two.eraseOwner(ANN).episodes()).isEqualTo(2);
          return call.get();
        });

    one.record(CHAT, "Book room 3", "Booked");

    assertThat(texts(two, ANN)).isEmpty();
  }

  @Test
  void erasingAnOwnerRemovesWhatAFailedFirstTurnLeftBehind() {
    nextAppend.set(
        call -> {
          throw Fixtures.fault();
        });
    complete(one.chat(), CHAT, "t", "Which room?", "Room 3", 2);
    assertThat(Fixtures.stored(store, ANN)).contains("Room 3");

    two.eraseOwner(ANN);

    assertThat(Fixtures.stored(store, ANN)).doesNotContain("Room 3");
  }
}
