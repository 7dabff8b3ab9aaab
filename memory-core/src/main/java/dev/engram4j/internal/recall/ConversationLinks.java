package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Links each episode to the one before and after it in its thread. A thread is one agent's
 * conversation or, for episodes recorded outside any conversation, one turn.
 */
final class ConversationLinks {

  private static final int THREAD_BYTES = 112;

  private final Map<Key, Integer> numbers = new HashMap<>();
  private int[] last = new int[0];
  private int[] words = new int[0];
  private int[] thread = new int[0];
  private int[] previous = new int[0];
  private int[] next = new int[0];

  /** Links the newest doc into its thread, ahead of those that belong after it. */
  void add(int doc, Episode episode, int length, IntPredicate belongsAfter) {
    if (doc == thread.length) {
      int capacity = DocTable.grown(doc);
      thread = Arrays.copyOf(thread, capacity);
      previous = Arrays.copyOf(previous, capacity);
      next = Arrays.copyOf(next, capacity);
    }
    int number = numberFor(episode);
    int after = NONE;
    int before = last[number];
    while (before != NONE && belongsAfter.test(before)) {
      after = before;
      before = previous[before];
    }
    thread[doc] = number;
    words[number] += length;
    link(number, before, doc);
    link(number, doc, after);
  }

  void remove(int doc, int length) {
    words[thread[doc]] -= length;
    link(thread[doc], previous[doc], next[doc]);
    previous[doc] = NONE;
    next[doc] = NONE;
  }

  int count() {
    return numbers.size();
  }

  int of(int doc) {
    return thread[doc];
  }

  /** Returns the thread of a scope's conversation, or {@link DocTable#NONE}. */
  int of(MemoryScope scope) {
    return scope
        .conversation()
        .map(id -> numbers.get(new Key(scope.agent(), id, true)))
        .orElse(NONE);
  }

  int last(int thread) {
    return thread == NONE ? NONE : last[thread];
  }

  int words(int thread) {
    return words[thread];
  }

  int previous(int doc) {
    return doc == NONE ? NONE : previous[doc];
  }

  int next(int doc) {
    return doc == NONE ? NONE : next[doc];
  }

  /** Returns a doc and all that precede it in its thread, newest first. */
  IntStream backFrom(int doc) {
    return IntStream.iterate(doc, at -> at != NONE, this::previous);
  }

  /** Returns a doc and up to so many of its neighbours on either side, in order. */
  int[] around(int doc, int before, int after) {
    int first = doc;
    int count = 1;
    for (int i = 0; i < before && previous[first] != NONE; i++, count++) {
      first = previous[first];
    }
    int end = doc;
    for (int i = 0; i < after && next[end] != NONE; i++, count++) {
      end = next[end];
    }
    int[] docs = new int[count];
    for (int i = 0, at = first; i < count; i++, at = next[at]) {
      docs[i] = at;
    }
    return docs;
  }

  long weight() {
    return (long) numbers.size() * THREAD_BYTES + 3L * Integer.BYTES * thread.length;
  }

  private int numberFor(Episode episode) {
    Optional<String> conversation = episode.scope().conversation();
    Key key =
        new Key(
            episode.scope().agent(),
            conversation.orElse(episode.turnId()),
            conversation.isPresent());
    int fresh = numbers.size();
    Integer known = numbers.putIfAbsent(key, fresh);
    if (known != null) {
      return known;
    }
    if (fresh == last.length) {
      last = Arrays.copyOf(last, DocTable.grown(fresh));
      words = Arrays.copyOf(words, last.length);
    }
    last[fresh] = NONE;
    return fresh;
  }

  private void link(int number, int before, int after) {
    if (before != NONE) {
      next[before] = after;
    }
    if (after == NONE) {
      last[number] = before;
    } else {
      previous[after] = before;
    }
  }

  private record Key(Optional<String> agent, String id, boolean isConversation) {}
}
