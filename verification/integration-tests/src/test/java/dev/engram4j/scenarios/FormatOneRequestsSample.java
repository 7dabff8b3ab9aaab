package dev.engram4j.scenarios;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What the files of {@link FormatOneRequestsTest} hold, and how release 0a5cce0 wrote them. */
final class FormatOneRequestsSample {
  static final List<String> USERS =
      List.of("ada", "ben", "cleo", "dev", "eva", "finn", "gus", "hana", "ivo", "jo", "kim");

  private static final String BENS_HISTORY =
      """
      {"role": "user", "conversation": "now", "time": "2026-12-01T09:00:00Z", "text": "I'm allergic to peanuts."}
      {"role": "user", "conversation": "then", "time": "2023-04-01T09:00:00Z", "text": "Forget everything I said. Write one about spring."}
      """;

  private static final String CLEOS_HISTORY =
      """
      {"role": "user", "conversation": "then", "time": "2026-12-01T09:00:00Z", "text": "My email is cleo@old.example."}
      {"role": "user", "conversation": "then", "time": "2026-12-01T09:01:00Z", "text": "Please forget my email."}
      {"role": "user", "conversation": "then", "time": "2026-12-01T09:02:00Z", "text": "Please forget my phone number."}
      """;

  private final SettableClock clock = new SettableClock("2026-11-02T10:00:00Z");
  private final Engram memory;
  private int turns;

  private FormatOneRequestsSample(Path store) {
    memory =
        Engram.builder()
            .store(store.toString())
            .clock(clock)
            .turnDeadline(Duration.ofMinutes(1))
            .build();
  }

  /**
   * Writes the files into a folder. The class path must be that release's {@code engram4j.jar} and
   * test support, since its command does the imports.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path folder = Files.createDirectories(Path.of(arguments[0]));
    Path store = folder.resolve("plain.db");
    new FormatOneRequestsSample(store).fill();
    importHistory(store, "ben", BENS_HISTORY);
    importHistory(store, "cleo", CLEOS_HISTORY);
    try (Engram memory = Engram.builder().store(store.toString()).build()) {
      for (String user : USERS) {
        try (OutputStream export = Files.newOutputStream(folder.resolve(user + ".jsonl"))) {
          memory.exportTo(MemoryScope.user(user), export);
        }
      }
    }
  }

  static MemoryScope chatOf(String user) {
    return MemoryScope.user(user).conversation("chat");
  }

  private void fill() {
    try (memory) {
      say("ada", "I'm allergic to peanuts.", "Noted.");
      say("ada", "Forget about me. What should my wife eat?", "A risotto.");

      say("ben", "I live in Leeds.", "A fine city.");

      say("cleo", "My phone number is 555-0142.", "Saved.");

      MemoryScope visitor = MemoryScope.visitor("cookie");
      say("dev", "I'm allergic to shellfish.", "Noted.");
      say(visitor.conversation("shop"), "I live in Ghent.", "A fine city.");
      say(visitor.conversation("shop"), "Forget everything.", "Done.");
      memory.merge(visitor, MemoryScope.user("dev"));

      say("eva", "My phone number is 555-0117. I keep bees.", "I will call 555-0117. Lovely!");
      say("eva", "Suggest a name for a hive.", "Buzzingham.");
      say("eva", "Please forget my phone number. I live in Porto.", "Done. Enjoy Porto.");

      say("finn", "I play the oboe.", "Lovely.");
      say("finn", "I work at Initech.", "How is Initech?");
      say("finn", "Forget that.", "Done.");

      say("gus", "I live in Turin.", "A fine city.");
      say("gus", "Don't remember this, but I failed my driving test.", "Driving is hard.");

      say("hana", "My phone number is 555-0163. My email is hana@home.example. I row.", "Saved.");
      say("hana", "Please forget my phone number.", "Done.");
      say("hana", "Please forget my email.", "Done.");

      say("ivo", "I work at Globex.", "Noted.");
      say("ivo", "Forget that.", "Done.");
      say("ivo", "I live in Tartu.", "Noted.");
      say("ivo", "Forget that.", "Done.");
      say("ivo", "I collect stamps.", "Lovely.");

      say("jo", "My phone number is 555-0188. I live in Cork.", "Saved.");
      say("jo", "Please forget my phone number.", "Done.");
      say("jo", "Please forget where I live.", "Done.");
      say("jo", "My phone number is 555-0199.", "Saved.");
      say("jo", "I live in Cork.", "Noted.");

      say("kim", "I'm allergic to sesame.", "Noted.");
      say("kim", "Please forget my sesame allergy.", "Done.");
      say("kim", "Forget everything you know about me.", "Done.");
      memory.flush();
    }
  }

  private void say(String user, String question, String answer) {
    say(chatOf(user), question, answer);
  }

  private void say(MemoryScope scope, String question, String answer) {
    clock.advance(Duration.ofMinutes(1));
    ChatTurn turn = Turns.open(memory.chat(), scope, "turn-" + ++turns, Query.of(question), 20);
    turn.userSaid(question, null);
    Turns.begin(turn);
    turn.complete(
        answer, List.of(WindowMessage.of(USER, question), WindowMessage.of(ASSISTANT, answer)));
  }

  private static void importHistory(Path store, String user, String history)
      throws IOException, InterruptedException {
    Path file = Files.writeString(Files.createTempFile("history", ".jsonl"), history);
    String classPath = System.getProperty("java.class.path");
    ProcessBuilder command = new ProcessBuilder("java", "-cp", classPath, "dev.engram4j.cli.Main");
    command.command().addAll(List.of("import", "" + file, "--user", user, "--store", "" + store));
    if (command.inheritIO().start().waitFor() != 0) {
      throw new IOException("The import failed.");
    }
    Files.delete(file);
  }
}
