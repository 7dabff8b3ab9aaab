package dev.engram4j.durability;

import static java.util.Comparator.comparing;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What one owner's memory should hold, as plain lists in order of conversation and of key. Every
 * change returns a new model.
 */
record Model(List<Message> episodes, List<Message> window, List<Value> facts) {
  static final Model EMPTY = new Model(List.of(), List.of(), List.of());
  static final int WINDOW_SIZE = 4;

  /** A message. Retention may take it from the time {@code expires}. */
  record Message(String id, String turn, String conversation, String text, Instant expires) {
    boolean isOfSameTurn(Message other) {
      return turn.equals(other.turn) && conversation.equals(other.conversation);
    }
  }

  record Value(String key, String value, boolean isCurrent) {}

  Model {
    episodes = episodes.stream().sorted(comparing(Message::conversation)).toList();
    window = window.stream().sorted(comparing(Message::conversation)).toList();
    facts = facts.stream().sorted(comparing(Value::key)).toList();
  }

  Model record(Message question, Message answer) {
    if (episodes.stream().anyMatch(question::isOfSameTurn)) {
      return this;
    }
    List<Message> said = List.of(question, answer);
    List<Message> recent = plus(window, said);
    List<Message> here =
        recent.stream().filter(m -> m.conversation.equals(question.conversation)).toList();
    recent.removeAll(here.subList(0, Math.max(0, here.size() - WINDOW_SIZE)));
    return new Model(plus(episodes, said), recent, facts);
  }

  /** The old text's answer goes, and its turn leaves the window. */
  Model correct(String id, String text) {
    Model without = eraseWithAnswer(id);
    return new Model(
        episodes.stream()
            .filter(m -> m.id.equals(id) || without.episodes.contains(m))
            .map(
                m -> m.id.equals(id) ? new Message(id, m.turn, m.conversation, text, m.expires) : m)
            .toList(),
        without.window,
        facts);
  }

  Model eraseWithAnswer(String id) {
    List<Message> questions =
        episodes.stream().filter(m -> m.id.equals(id) && id.startsWith("q")).toList();
    return erase(m -> m.id.equals(id) || questions.stream().anyMatch(m::isOfSameTurn));
  }

  /** An erased episode takes its whole turn out of the window. */
  Model erase(Predicate<Message> doomed) {
    List<Message> gone = episodes.stream().filter(doomed).toList();
    return new Model(
        episodes.stream().filter(doomed.negate()).toList(),
        window.stream().filter(m -> gone.stream().noneMatch(m::isOfSameTurn)).toList(),
        facts);
  }

  /** Lets those messages go that retention may take by now, and that are not in what was seen. */
  Model expire(Instant now, Model seen) {
    return erase(
        m ->
            m.expires.isBefore(now)
                && seen.episodes.stream().noneMatch(kept -> kept.id.equals(m.id)));
  }

  Model put(String key, String value) {
    return new Model(
        episodes,
        window,
        plus(
            facts.stream()
                .map(v -> v.key.equals(key) ? new Value(key, v.value, false) : v)
                .toList(),
            List.of(new Value(key, value, true))));
  }

  Model eraseValue(String value) {
    return new Model(episodes, window, facts.stream().filter(v -> !v.value.equals(value)).toList());
  }

  /** Returns every text and value that the store may hold. */
  List<String> texts() {
    return Stream.concat(episodes.stream().map(Message::text), facts.stream().map(Value::value))
        .toList();
  }

  private static <T> List<T> plus(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
