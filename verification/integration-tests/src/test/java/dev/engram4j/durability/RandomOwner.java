package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.TOOL;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toCollection;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Gives Ann a random past, in which each sentence has a marker: a name that no other one has. */
final class RandomOwner implements AutoCloseable {
  static final List<MemoryScope> READERS = List.of(ANN, ANN.agent("coder"), ANN.agent("planner"));

  /** The window of the conversation "web", which a visitor holds. */
  static final MemoryScope LINKED = MemoryScope.visitor("web").conversation("web");

  static final MemoryScope WEB = ANN.conversation("web");

  /** Nothing that is said here is important, or ever repeated. */
  static final MemoryScope SMALL_TALK = ANN.conversation("small");

  static final List<MemoryScope> CHATS =
      List.of(
          ANN.conversation("home"),
          ANN.conversation("trip"),
          ANN.agent("coder").conversation("build"),
          ANN.agent("planner").conversation("week"),
          WEB,
          SMALL_TALK);

  static final int WINDOW_SIZE = 6;

  /** The digits of a marker are letters, so that it is one word and no random id can hold it. */
  private static final Pattern MARKER = Pattern.compile("zor(?:[b-p]u)+x");

  private static final List<String> SENTENCES =
      List.of(
          "I live in %s.",
          "I live in %s.",
          "I work at %s.",
          "My name is %s.",
          "I like %s.",
          "I hate %s.",
          "I have a dog named %s.",
          "My favourite band is %s.",
          "My sister %s is a nurse.",
          "Always sign your replies as %s.",
          "The ferry to %s was delayed by fog.",
          "We painted the shed with %s varnish.",
          "The %s invoice is overdue.",
          "Our choir rehearses the %s cantata.",
          "Can you explain the %s theorem?",
          "The neighbours planted %s tulips.");

  final Random random;
  final SettableClock clock = new SettableClock("2025-03-01T09:00:00Z");

  /** The markers that only the reasoning of a turn's answer has, by the turn. */
  final Map<String, Set<String>> reasoning = new HashMap<>();

  Store store = Stores.inMemory();
  Engram memory = open(settings -> {});
  private final List<String> markers = new ArrayList<>();
  private int turns;

  RandomOwner(Random random) {
    this.random = random;
    List<String> left = new ArrayList<>(SENTENCES);
    Collections.shuffle(left, random);
    while (!left.isEmpty()) {
      List<String> some = left.subList(0, Math.min(left.size(), 1 + random.nextInt(3)));
      MemoryScope chat = pick(CHATS.subList(0, CHATS.size() - 1));
      tell(chat, String.join(" ", some.stream().map(one -> one.formatted(marker())).toList()));
      some.clear();
      switch (random.nextInt(6)) {
        case 0 -> retell(chat);
        case 1 ->
            memory
                .conversations(chat)
                .rename(
                    chat.conversation().orElseThrow(),
                    "About " + valueFor(chat).orElseGet(this::marker));
        case 2, 3 -> lookUp(pick(CHATS.subList(0, CHATS.size() - 2)));
        default -> {}
      }
    }
    say(memory, SMALL_TALK, "The " + marker() + " printer jammed.", "Shake " + marker() + ".");
    memory.flush();
  }

  static Set<String> markersIn(String text) {
    return MARKER
        .matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .map(found -> capital(found.group()))
        .collect(toCollection(TreeSet::new));
  }

  String marker() {
    markers.add(capital(RequestOperations.topic(markers.size() + 1)));
    return markers.get(markers.size() - 1);
  }

  /** Returns how many markers were said before this one. */
  int rank(String marker) {
    return markers.indexOf(marker);
  }

  /** Exports the owner, and imports it to a new store. */
  void move() {
    byte[] export = Fixtures.exported(memory, ANN).getBytes(UTF_8);
    memory.close();
    store = Stores.inMemory();
    memory = open(settings -> {});
    try {
      memory.importFrom(new ByteArrayInputStream(export));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Engram open(Consumer<EngramBuilder> changes) {
    return Fixtures.engine(
        store,
        settings -> {
          settings.clock(clock).executor(work -> {}).captureFilter(RandomOwner::weighed);
          changes.accept(settings);
        });
  }

  /** Plays a turn that reads its owner first. */
  void say(Engram to, MemoryScope chat, String question, String answer) {
    ChatTurn turn = openTurn(to, chat, question);
    var unused = Turns.begin(turn);
    Fixtures.answer(turn, question, answer);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public void close() {
    memory.close();
  }

  /** The answer may take up the question, and its text or its reasoning an earlier fact. */
  private void tell(MemoryScope chat, String question) {
    StringBuilder answer = new StringBuilder("Consider " + marker() + ".");
    markersIn(question).stream()
        .filter(any -> random.nextBoolean())
        .forEach(one -> answer.append(" Ah, ").append(one).append(" then."));
    valueFor(chat)
        .filter(any -> random.nextInt(3) == 0)
        .ifPresent(value -> answer.append(" Think of ").append(value).append(" too."));
    String recalled = valueFor(chat).filter(any -> random.nextInt(3) == 0).orElse("");
    String thought = "{\"reasoning\":\"Input: %s\\n%s matters.\"}".formatted(question, recalled);
    boolean reasons = random.nextBoolean();
    List<WindowMessage> messages =
        List.of(
            WindowMessage.of(USER, question),
            WindowMessage.of(ASSISTANT, answer.toString(), List.of(), reasons ? thought : null));
    ChatTurn turn = openTurn(memory, chat, question);
    reasoning.put("t" + turns, markersIn(reasons ? recalled : ""));
    if (chat.equals(WEB)) {
      memory.chat().windows().append(LINKED, messages, WINDOW_SIZE);
      turn.linkWindow(LINKED);
    }
    turn.complete(answer.toString(), chat.equals(WEB) ? List.of() : messages);
  }

  /** The model calls a memory tool, whose result stays in the window. */
  private void lookUp(MemoryScope chat) {
    String question = "Anything for " + marker() + "?";
    String answer = "Maybe " + marker() + ".";
    String result =
        Routes.call(
            memory, chat, pick(List.of(MemoryTools.GET_FACT, MemoryTools.LIST_RECENT)), "{}");
    openTurn(memory, chat, question)
        .complete(
            answer,
            List.of(
                WindowMessage.of(USER, question),
                WindowMessage.of(ASSISTANT, null, List.of("call"), "{}"),
                WindowMessage.of(TOOL, result, List.of("call"), null),
                WindowMessage.of(ASSISTANT, answer)));
  }

  private void retell(MemoryScope chat) {
    Set<String> told = new TreeSet<>();
    Recorded.episodes(memory, chat).stream()
        .filter(one -> one.scope().equals(chat) && !Holdings.isTitle(one))
        .forEach(one -> told.addAll(markersIn(one.text())));
    String text = "They spoke of " + String.join(", ", told) + ".";
    memory.record(
        chat,
        random.nextInt(3) == 0
            ? Scratchpads.of(text)
            : EpisodeDraft.event(text).kind(EpisodeKind.SUMMARY));
  }

  private ChatTurn openTurn(Engram to, MemoryScope chat, String question) {
    clock.advance(Duration.ofMinutes(1));
    ChatTurn turn =
        Turns.open(to.chat(), chat, "t" + ++turns, Query.of(question).uncounted(), WINDOW_SIZE);
    turn.userSaid(question, null);
    return turn;
  }

  /** Returns the marker of some fact that a scope sees. */
  private Optional<String> valueFor(MemoryScope chat) {
    List<String> values =
        memory.facts(chat).list().stream()
            .flatMap(fact -> markersIn(fact.value()).stream())
            .sorted()
            .toList();
    return values.isEmpty() ? Optional.empty() : Optional.of(pick(values));
  }

  private static Optional<EpisodeDraft> weighed(MemoryScope scope, EpisodeDraft episode) {
    return Fixtures.named(
        scope, episode.importance(scope.equals(SMALL_TALK) ? Observations.FLEETING : 0.5));
  }

  private static String capital(String marker) {
    return "Z" + marker.substring(1);
  }
}
