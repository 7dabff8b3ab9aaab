package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.FormatOneRequestsSample.USERS;
import static dev.engram4j.scenarios.FormatOneRequestsSample.chatOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * The requests to forget that release 0a5cce0 stored are ruled on again. Never rewrite the files
 * that this reads.
 */
class FormatOneRequestsTest {
  /**
   * What a user is to have. Each list is of items that "|" separates.
   *
   * @param requests how many are listed
   * @param gone the words that no model may get
   */
  private record Case(
      String user, int requests, String facts, String recalled, String gone, String window) {}

  private static final List<Case> CASES =
      List.of(
          new Case(
              "ada",
              0,
              "peanuts",
              "peanuts|my wife",
              "",
              "I'm allergic to peanuts.|Noted.|Forget about me. What should my wife eat?|A risotto."),
          new Case(
              "ben",
              0,
              "Leeds|peanuts",
              "Leeds|peanuts|spring",
              "",
              "I live in Leeds.|A fine city."),
          new Case(
              "cleo",
              1,
              "555-0142",
              "555-0142",
              "cleo@old.example",
              "My phone number is 555-0142.|Saved."),
          new Case(
              "dev",
              0,
              "shellfish|Ghent",
              "shellfish|Ghent",
              "",
              "I'm allergic to shellfish.|Noted."),
          new Case(
              "eva",
              1,
              "Porto",
              "keep bees|Porto",
              "555-0117",
              "[forgotten]. I keep bees.|I will call [forgotten]. Lovely!|Suggest a name for a hive.|Buzzingham.|[forgotten]. I live in Porto.|Done. Enjoy Porto."),
          new Case("finn", 1, "oboe", "oboe", "Initech", "I play the oboe.|Lovely."),
          new Case("gus", 1, "Turin", "Turin", "driving", "I live in Turin.|A fine city."),
          new Case(
              "hana",
              2,
              "rowing",
              "I row",
              "555-0163|hana@home.example",
              "[forgotten]. [forgotten]. I row.|Saved."),
          new Case(
              "ivo", 2, "collect stamps", "stamps", "Globex|Tartu", "I collect stamps.|Lovely."),
          new Case(
              "jo",
              2,
              "555-0199|Cork",
              "555-0199|Cork",
              "555-0188",
              "My phone number is 555-0199.|Saved.|I live in Cork.|Noted."),
          new Case(
              "kim",
              0,
              "sesame",
              "sesame",
              "",
              "I'm allergic to sesame.|Noted.|Please forget my sesame allergy.|Done.|Forget everything you know about me.|Done."));

  @TempDir Path folder;

  @ParameterizedTest
  @FieldSource("CASES")
  void aStoreOpensWholeAndOnlyItsPlainRequestsHold(Case expected) throws IOException {
    Path file = copyOfStore();
    for (int start = 0; start < 2; start++) {
      try (Engram memory = settings(file).forgetOnRequest(start == 1).build()) {
        assertWhole(memory, expected);
      }
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void anExportImportsAlikeAndASecondImportChangesNothing(Case expected) throws IOException {
    try (Engram memory = settings(folder.resolve("new.db")).build()) {
      for (int run = 0; run < 2; run++) {
        memory.importFrom(new ByteArrayInputStream(exportOf(expected.user()).getBytes(UTF_8)));
        assertWhole(memory, expected);
      }
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void withEraseOnRequestOnlyWhatStillHoldsIsErased(Case expected) throws IOException {
    MemoryScope user = MemoryScope.user(expected.user());
    try (Engram memory = settings(copyOfStore()).eraseOnRequest(true).build()) {
      assertShows(memory, expected);
      memory.flush();

      assertShows(memory, expected);
      ByteArrayOutputStream export = new ByteArrayOutputStream();
      memory.exportTo(user, export);
      assertLacks(export.toString(UTF_8), expected);
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void twoInstancesMayOpenItAtOnce(Case expected) throws Exception {
    Path file = copyOfStore();
    try (Engram one = settings(file).build();
        Engram other = settings(file).build()) {
      List<Engram> both = List.of(one, other);
      assertThat(Races.run(4, runner -> facts(both.get(runner % 2), expected.user())))
          .allSatisfy(facts -> assertThat(facts).hasSameElementsAs(items(expected.facts())));

      assertWhole(one, expected);
      assertWhole(other, expected);
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void anotherInstanceMayOvertakeTheMigrationAtAnyWrite(Case expected) throws IOException {
    for (int write = 1, writes = 1; write <= writes; write++) {
      try (Engram other = settings(copyOfStore()).build()) {
        AtomicInteger count = new AtomicInteger();
        Runnable overtake = () -> facts(other, expected.user());
        try (Engram memory = interrupted(other, count, write, false, overtake)) {
          facts(memory, expected.user());
          writes = count.get();
          assertWhole(memory, expected);
        }
      }
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void aMigrationThatFailsAtAnyWriteIsFinishedAtTheNextStart(Case expected) throws IOException {
    Runnable fail =
        () -> {
          throw EngramException.permanent("An injected fault.", null);
        };
    for (boolean hasLanded : List.of(false, true)) {
      for (int write = 1, writes = 1; write <= writes; write++) {
        Path file = copyOfStore();
        AtomicInteger count = new AtomicInteger();
        try (Engram holder = settings(file).build();
            Engram memory = interrupted(holder, count, write, hasLanded, fail)) {
          Throwable failure = catchThrowable(() -> facts(memory, expected.user()));
          writes = failure == null ? count.get() : write + 1;
        }
        try (Engram memory = settings(file).build()) {
          assertWhole(memory, expected);
        }
      }
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void theFirstCallMayBeAWrite(Case expected) throws IOException {
    try (Engram memory = settings(copyOfStore()).build()) {
      memory.record(MemoryScope.user(expected.user()).conversation("new"), "Hello", "Hi");

      assertShows(memory, expected);
    }
  }

  @ParameterizedTest
  @FieldSource("CASES")
  void theFirstCallMayBeAChatTurn(Case expected) throws IOException {
    String question = "What do you know about me?";
    try (Engram memory = settings(copyOfStore()).build()) {
      ChatTurn turn =
          Turns.open(memory.chat(), chatOf(expected.user()), "first", Query.of(question), 20);
      turn.userSaid(question, null);

      assertThat(Turns.begin(turn).window())
          .extracting(WindowMessage::text)
          .isEqualTo(items(expected.window()));
      assertLacks(turn.block(), expected);
      assertThat(turn.recollection()).isPresent();
      assertShows(memory, expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"eva, 555-0117", "finn, Initech", "gus, driving", "hana, 555-0163", "cleo, cleo@old"})
  void aRequestThatHoldsCanBeUndoneForGood(String name, String words) throws IOException {
    MemoryScope user = MemoryScope.user(name);
    Path file = copyOfStore();
    try (Engram memory = settings(file).build()) {
      for (ForgetRequest request : memory.forgetRequests(user)) {
        memory.undoForgetRequest(user, request.id());
      }
    }
    try (Engram memory = settings(file).build()) {
      assertThat(memory.forgetRequests(user)).isEmpty();
      assertThat(recalled(memory, name, words)).contains(words);
    }
  }

  @Test
  void anUndoThatFollowsOtherMessagesIsNotAboutAnOldRequest() throws IOException {
    try (Engram memory = settings(copyOfStore()).build()) {
      memory.record(chatOf("jo"), "Undo that.", "Undone.");

      assertThat(memory.forgetRequests(MemoryScope.user("jo"))).hasSize(2);
    }
  }

  @Test
  void everyUserOfTheSampleHasACase() {
    assertThat(CASES).extracting(Case::user).isEqualTo(USERS);
  }

  private static void assertWhole(Engram memory, Case expected) throws IOException {
    MemoryScope user = MemoryScope.user(expected.user());
    List<String> said = new ArrayList<>();
    for (String line : exportOf(expected.user()).lines().toList()) {
      JsonNode item = new ObjectMapper().readTree(line);
      if (item.path("type").asText().equals("episode")) {
        said.add(item.path("id").asText() + item.path("text").asText());
      }
    }
    List<EpisodicEntry> listed = Recorded.episodes(memory, user);
    assertThat(listed).map(one -> one.id() + one.text()).containsExactlyInAnyOrderElementsOf(said);
    for (EpisodicEntry one : listed) {
      assertThat(one.metadata()).doesNotContainKey("withholds");
      if (expected.requests() == 0
          || items(expected.gone()).stream().anyMatch(one.text()::contains)) {
        assertThat(memory.episodes(user).isWithheld(one.id())).isEqualTo(expected.requests() > 0);
      }
    }
    assertShows(memory, expected);
  }

  private static void assertShows(Engram memory, Case expected) {
    String user = expected.user();
    assertThat(facts(memory, user)).containsExactlyInAnyOrderElementsOf(items(expected.facts()));
    assertLacks(memory.facts(MemoryScope.user(user)).history().toString(), expected);
    assertThat(memory.chat().windows().read(chatOf(user)))
        .extracting(WindowMessage::text)
        .isEqualTo(items(expected.window()));
    items(expected.recalled())
        .forEach(words -> assertThat(recalled(memory, user, words)).contains(words));
    items(expected.gone()).forEach(words -> assertLacks(recalled(memory, user, words), expected));
    assertThat(memory.forgetRequests(MemoryScope.user(user))).hasSize(expected.requests());
  }

  private static void assertLacks(String text, Case expected) {
    items(expected.gone()).forEach(words -> assertThat(text).doesNotContainIgnoringCase(words));
  }

  private static List<String> facts(Engram memory, String user) {
    return memory.facts(MemoryScope.user(user)).list().stream().map(SemanticFact::value).toList();
  }

  private static String recalled(Engram memory, String user, String words) {
    return memory.recall(MemoryScope.user(user), "What did I say about " + words + "?").asPrompt();
  }

  private static List<String> items(String list) {
    return list.isEmpty() ? List.of() : List.of(list.split("\\|", -1));
  }

  /** Opens another's store, and runs something before or after one of the commits. */
  private static Engram interrupted(
      Engram holder, AtomicInteger count, int write, boolean isAfter, Runnable event) {
    Store store =
        Intercepted.store(
            Internals.storeOf(holder),
            (method, arguments, call) -> {
              if (!method.equals("append") || count.incrementAndGet() < write) {
                return call.get();
              }
              Object answer = isAfter && count.get() == write ? call.get() : null;
              event.run();
              return answer == null ? call.get() : answer;
            });
    return Engines.open(settings(), store);
  }

  private static EngramBuilder settings(Path file) {
    return settings().store(file.toString());
  }

  private static EngramBuilder settings() {
    return Engram.builder()
        .embedder(CachedMiniLm.INSTANCE)
        .executor(work -> {})
        .clock(new SettableClock("2027-02-01T10:00:00Z"))
        .turnDeadline(Patiently.LIMIT);
  }

  private Path copyOfStore() throws IOException {
    return Files.write(Files.createTempFile(folder, "plain", ".db"), resource("plain.db"));
  }

  private static String exportOf(String user) throws IOException {
    return new String(resource(user + ".jsonl"), UTF_8);
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream stored =
        FormatOneRequestsTest.class.getResourceAsStream("/format-1/requests/" + name)) {
      return stored.readAllBytes();
    }
  }
}
