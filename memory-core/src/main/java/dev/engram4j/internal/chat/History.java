package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Keeps what a user asked to have forgotten out of a history that the application keeps itself.
 * That cannot be edited, so the exchanges that hold it are not sent, and recall gives the rest.
 *
 * @param forgotten the sentences of the history that are withheld
 */
record History(Set<String> forgotten) {
  static final History NONE = new History(Set.of());

  /** What the conversation still holds elsewhere, or was told again, counts as remembered. */
  static History of(
      OwnerState state, MemoryScope scope, Set<String> sent, UnaryOperator<String> redactor) {
    Set<Long> withheld = state.withheld().sentences();
    if (withheld.isEmpty()) {
      return NONE;
    }
    Collection<Episode> shown = state.episodes().conversation(scope).values();
    Set<String> forgotten = new HashSet<>();
    for (String text : sent) {
      for (Sentence sentence : ParsedMessage.of(text).sentences()) {
        String stored = redactor.apply(sentence.text());
        if (withheld.contains(Names.fingerprint(stored))
            && shown.stream().noneMatch(one -> one.text().contains(stored))) {
          forgotten.add(sentence.text());
        }
      }
    }
    return new History(forgotten);
  }

  /** Returns the texts that reach the model for sure. */
  Set<String> stillSent(Set<String> sent) {
    return forgotten.isEmpty() ? sent : Set.of();
  }

  <T> List<T> without(List<T> messages, MessageShape<T> shape) {
    int question = Math.max(0, shape.lastQuestion(messages));
    if (forgotten.isEmpty()) {
      return messages;
    }
    List<T> kept = new ArrayList<>();
    List<T> exchange = new ArrayList<>();
    for (int at = 0; at <= question && at < messages.size(); at++) {
      T message = messages.get(at);
      if (shape.type(message) == WindowMessage.Type.USER) {
        if (exchange.stream()
            .map(shape::text)
            .noneMatch(text -> forgotten.stream().anyMatch(text::contains))) {
          kept.addAll(exchange);
        }
        exchange.clear();
      }
      (shape.type(message) == WindowMessage.Type.SYSTEM ? kept : exchange).add(message);
    }
    kept.addAll(messages.subList(question, messages.size()));
    return kept;
  }
}
