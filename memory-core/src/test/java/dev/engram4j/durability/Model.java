package dev.engram4j.durability;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What one owner's memory should hold, as plain lists. Every change returns a new model. */
record Model(List<Message> episodes, List<Message> window, List<Value> facts) {
  static final Model EMPTY = new Model(List.of(), List.of(), List.of());
  static final int WINDOW_SIZE = 4;

  record Message(String id, String turn, String conversation, String text) {}

  record Value(String key, String value, boolean isCurrent) {}

  Model record(String turn, String conversation, String question, String answer) {
    if (episodes.stream().anyMatch(episode -> episode.turn.equals(turn))) {
      return this;
    }
    List<Message> said =
        List.of(
            new Message(turn + ".q", turn, conversation, question),
            new Message(turn + ".a", turn, conversation, answer));
    List<Message> recent = plus(window, said);
    List<Message> here = recent.stream().filter(m -> m.conversation.equals(conversation)).toList();
    recent.removeAll(here.subList(0, Math.max(0, here.size() - WINDOW_SIZE)));
    recent.sort((a, b) -> a.conversation.compareTo(b.conversation));
    return new Model(plus(episodes, said), recent, facts);
  }

  Model correct(String id, String text) {
    return new Model(
        episodes.stream()
            .map(m -> m.id.equals(id) ? new Message(id, m.turn, m.conversation, text) : m)
            .toList(),
        erase(m -> m.id.equals(id)).window,
        facts);
  }

  /** An erased episode takes its whole turn out of the window. */
  Model erase(Predicate<Message> doomed) {
    List<String> turns = episodes.stream().filter(doomed).map(Message::turn).toList();
    return new Model(
        episodes.stream().filter(doomed.negate()).toList(),
        window.stream().filter(m -> !turns.contains(m.turn)).toList(),
        facts);
  }

  Model put(String key, String value) {
    List<Value> values =
        plus(
            facts.stream()
                .map(v -> v.key.equals(key) ? new Value(key, v.value, false) : v)
                .toList(),
            List.of(new Value(key, value, true)));
    values.sort((a, b) -> a.key.compareTo(b.key));
    return new Model(episodes, window, values);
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
