package dev.engram4j.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/**
 * One invented user's chats over some weeks, with checks on what the model is sent. The scripts are
 * model-written, and are the {@code .chat} files beside this class. Their lines are:
 *
 * <ul>
 *   <li>{@code = TITLE} starts a script, on Monday 2026-03-02.
 *   <li>{@code earlier FILE} records each line of a file as a remark of the months before.
 *   <li>{@code @ DAY} starts a conversation.
 *   <li>{@code > MESSAGE || ANSWER} is a turn. {@code $BLOCK} in the answer echoes the block.
 *   <li>{@code event TEXT} is recorded by the application.
 *   <li>{@code ? MESSAGE} is a turn in a new conversation, and {@code ?? MESSAGE} one in this
 *       conversation. Both are erased again. {@code facts} lists the facts as {@code key=value}.
 *   <li>After those, {@code ## +TEXT} and {@code ## -TEXT} say what must and must not be there, and
 *       {@code ## <N} that the block has fewer than N tokens.
 * </ul>
 */
public record ChatScript(String title, List<String> lines) {
  private static final Pattern BLOCK = Pattern.compile("(?s)<memory>.*</memory>");

  /** A framework with the memory attached, and a model that answers as it is told. */
  public interface Route {
    /** Runs a turn in which the model's answer is a function of all that it is sent. */
    void turn(MemoryScope scope, String message, UnaryOperator<String> model);
  }

  public static Stream<ChatScript> all() {
    return Stream.of(
            "discretion", "profile", "follow-ups", "not-the-user", "other-people", "forgetting")
        .flatMap(file -> Stream.of(read(file + ".chat").split("(?m)^= ")).skip(1))
        .map(script -> script.lines().filter(line -> !line.isBlank()).toList())
        .map(lines -> new ChatScript(lines.get(0), lines.subList(1, lines.size())));
  }

  /** Plays the script against a memory that reads the clock, and fails with every broken check. */
  public void play(Engram memory, SettableClock clock, Route route) {
    Player player = new Player(memory, clock, route);
    player.open("2026-03-02");
    lines.forEach(player::play);
    player.checks.assertAll();
  }

  @Override
  public String toString() {
    return title;
  }

  private static String blockIn(String prompt) {
    return BLOCK.matcher(prompt).results().map(MatchResult::group).findFirst().orElse("");
  }

  private static String read(String name) {
    try (InputStream in = requireNonNull(ChatScript.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Player {
    private static final MemoryScope USER = MemoryScope.user("ann");
    private static final Instant MONTHS_BEFORE = Instant.parse("2025-12-01T10:00:00Z");

    private final Engram memory;
    private final SettableClock clock;
    private final Route route;
    private final SoftAssertions checks = new SoftAssertions();
    private MemoryScope conversation = USER;
    private int conversations;
    private String sent = "";

    Player(Engram memory, SettableClock clock, Route route) {
      this.memory = memory;
      this.clock = clock;
      this.route = route;
    }

    void open(String day) {
      clock.set(day + "T10:00:00Z");
      conversation = newConversation();
    }

    void play(String line) {
      List<String> parts = List.of(line.replace("\\n", "\n").split(" ## ", -1));
      String verb = parts.get(0).split(" ", 2)[0];
      String text = parts.get(0).substring(verb.length()).strip();
      clock.advance(Duration.ofMinutes(1));
      switch (verb) {
        case "@" -> open(text);
        case "earlier" -> recordEarlier(read(text).lines().toList());
        case "event" -> memory.record(USER, EpisodeDraft.event(text));
        case ">" -> say(conversation, text);
        case "?" -> probe(newConversation(), text);
        case "??" -> probe(conversation, text);
        case "facts" ->
            sent =
                memory.facts(USER).list().stream()
                    .map(fact -> fact.key() + "=" + fact.value())
                    .toList()
                    .toString();
        default -> throw new IllegalArgumentException("Unknown line: " + line);
      }
      parts.subList(1, parts.size()).forEach(check -> check(parts.get(0), check));
    }

    private void recordEarlier(List<String> remarks) {
      for (int i = 0; i < remarks.size(); i++) {
        Instant time = MONTHS_BEFORE.plus(Duration.ofDays(i / 2).plusMinutes(i));
        memory.record(
            USER.conversation("earlier-" + i / 2),
            EpisodeDraft.user(remarks.get(i)).time(time),
            EpisodeDraft.assistant("I see.").time(time));
      }
    }

    private void say(MemoryScope scope, String turn) {
      String[] sides = turn.split(" \\|\\| ", 2);
      route.turn(
          scope,
          sides[0],
          prompt -> {
            sent = prompt;
            return sides.length == 1 ? "Noted." : sides[1].replace("$BLOCK", blockIn(prompt));
          });
    }

    private void probe(MemoryScope scope, String message) {
      memory.flush();
      int before = Recorded.episodes(memory, scope).size();
      say(scope, message);
      Recorded.episodes(memory, scope).stream()
          .skip(before)
          .map(EpisodicEntry::id)
          .forEach(id -> memory.erase(scope, id));
    }

    private void check(String step, String check) {
      String operand = check.substring(1);
      switch (check.charAt(0)) {
        case '+' -> checks.assertThat(sent).as(step).contains(operand);
        case '-' -> checks.assertThat(sent).as(step).doesNotContain(operand);
        case '<' ->
            checks
                .assertThat(blockIn(sent))
                .as(step)
                .hasSizeLessThan(4 * Integer.parseInt(operand));
        default -> throw new IllegalArgumentException("Unknown check: " + check);
      }
    }

    private MemoryScope newConversation() {
      return USER.conversation("chat-" + conversations++);
    }
  }
}
