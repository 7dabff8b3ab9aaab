package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.RandomOwner.markersIn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.ForgetRequest;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.durability.Holdings.Item;
import dev.engram4j.durability.Holdings.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Takes something from a {@link RandomOwner}, and says from the markers alone what that selects.
 */
record Ways(RandomOwner owner, Holdings before) {
  enum Way {
    ERASE_EPISODE,
    ERASE_FACT,
    CORRECT,
    RETRACT,
    ERASE_CONVERSATION,
    FORGET,
    NARROWED,
    REQUEST,
    ERASING_REQUEST,
    PURGE,
    RETENTION;

    /** Returns whether an import passes over what went. */
    boolean isRemembered() {
      return this != RETRACT && this != PURGE && this != RETENTION;
    }
  }

  /**
   * What was taken.
   *
   * @param whole the items that go whole
   * @param sought the markers that go from the items that are {@code searched}
   */
  record Taken(
      String what,
      Predicate<Item> whole,
      Set<String> sought,
      Predicate<Item> searched,
      Optional<Forgetting> preview) {
    Taken(String what, Predicate<Item> whole) {
      this(what, whole, Set.of(), any -> false, Optional.empty());
    }
  }

  /** Returns nothing if the owner has nothing that suits this way. */
  Optional<Taken> take(Way way) {
    Optional<Item> message =
        any(item -> item.kind() == Kind.QUESTION || item.kind() == Kind.ANSWER);
    Optional<Item> fact = any(item -> item.kind() == Kind.FACT && markersIn(item.key()).isEmpty());
    return switch (way) {
      case ERASE_EPISODE -> message.map(this::erase);
      case ERASE_FACT -> fact.map(this::eraseFact);
      case CORRECT -> message.map(this::correct);
      case RETRACT -> message.map(this::retract);
      case ERASE_CONVERSATION -> message.map(one -> eraseConversation(one.scope()));
      case FORGET -> fact.map(this::forget);
      case NARROWED -> fact.map(this::narrow);
      case REQUEST, ERASING_REQUEST ->
          any(item -> item.kind() == Kind.QUESTION && !markersIn(item.shown()).isEmpty())
              .map(
                  one ->
                      request(
                          owner.pick(List.copyOf(markersIn(one.shown()))),
                          way == Way.ERASING_REQUEST));
      case PURGE -> message.map(one -> purge(one.time()));
      case RETENTION -> Optional.of(retention());
    };
  }

  private Taken erase(Item message) {
    Forgetting preview = owner.memory.previewErase(message.scope(), message.id());
    owner.memory.erase(message.scope(), message.id());
    return withRepeats(message.toString(), withAnswer(message), Optional.of(preview));
  }

  private Taken eraseFact(Item fact) {
    Forgetting preview = owner.memory.previewErase(fact.scope(), fact.id());
    owner.memory.erase(fact.scope(), fact.id());
    return new Taken(fact.toString(), fact::equals, Set.of(), any -> false, Optional.of(preview));
  }

  private Taken correct(Item message) {
    owner.memory.episodes(message.scope()).correct(message.id(), "Sorry, " + owner.marker() + ".");
    return new Taken(message.toString(), withAnswer(message));
  }

  private Taken retract(Item message) {
    owner.memory.episodes(message.scope()).turn(message.turn()).orElseThrow().retract();
    return new Taken(message.toString(), withSummaries(item -> item.turn().equals(message.turn())));
  }

  private Taken eraseConversation(MemoryScope chat) {
    owner.memory.eraseConversation(chat);
    return withRepeats(chat.toString(), item -> item.scope().equals(chat), Optional.empty());
  }

  private Taken forget(Item fact) {
    Forgetting preview = owner.memory.previewForget(fact.scope(), fact.id());
    owner.memory.forget(fact.scope(), fact.id());
    return forgotten(fact, preview, "");
  }

  private Taken narrow(Item fact) {
    Forgetting all = owner.memory.previewForget(fact.scope(), fact.id());
    String kept =
        owner.pick(
            Stream.<MemoryItem>concat(all.episodes().stream(), all.facts().stream())
                .map(MemoryItem::id)
                .toList());
    Forgetting narrowed = all.keeping(kept);
    narrowed.erase();
    return forgotten(fact, narrowed, kept);
  }

  private Taken forgotten(Item fact, Forgetting preview, String kept) {
    return new Taken(
        fact + (kept.isEmpty() ? "" : ", keeping " + kept),
        any -> false,
        withEarlierValues(markersIn(fact.text())),
        item -> !item.id().equals(kept),
        Optional.of(preview));
  }

  /** The request is made under any agent. An instance that erases takes earlier requests' too. */
  private Taken request(String marker, boolean erases) {
    MemoryScope chat = owner.pick(RandomOwner.CHATS.subList(0, 4));
    String words = "Please forget what I said about " + marker + ".";
    ForgetRequest pending =
        owner.memory.recall(chat, Query.of(words).uncounted()).forgetRequest().orElseThrow();
    assertThat(pending.outcome()).isEqualTo(ForgetRequest.Outcome.PENDING);
    try (Engram other = owner.open(settings -> settings.eraseOnRequest(erases))) {
      owner.say(other, chat, words, "I have forgotten " + marker + ".");
      other.flush();
    }
    return new Taken(
        marker + " in " + chat,
        any -> false,
        withEarlierValues(Set.of(marker)),
        any -> true,
        Optional.of(pending.covered()));
  }

  private Taken purge(Instant cut) {
    owner.memory.admin().purge(cut);
    return new Taken(cut.toString(), withSummaries(item -> item.time().isBefore(cut)));
  }

  private Taken retention() {
    Instant oldest =
        before.items().stream().map(Item::time).findFirst().orElse(owner.clock.instant());
    owner.clock.advance(Duration.between(oldest, owner.clock.instant()).plusHours(1));
    Duration age = Duration.between(oldest, owner.clock.instant()).dividedBy(2);
    try (Engram other = owner.open(settings -> settings.retention(age, 0.1))) {
      assertThat(other.episodes(ANN).count()).isNotNegative();
      other.flush();
    }
    return new Taken(
        "small talk",
        item -> item.scope().equals(RandomOwner.SMALL_TALK) && !item.shown().isEmpty());
  }

  /** An erased message takes its facts' values out of the later answers and summaries. */
  private Taken withRepeats(String what, Predicate<Item> whole, Optional<Forgetting> preview) {
    return new Taken(
        what,
        whole,
        before.markers(whole.and(item -> item.kind() == Kind.FACT)),
        item -> item.kind() == Kind.ANSWER || item.retells(),
        preview);
  }

  private Predicate<Item> withAnswer(Item message) {
    return withSummaries(
        item ->
            item.equals(message)
                || (message.kind() == Kind.QUESTION && item.turn().equals(message.turn())));
  }

  private Predicate<Item> withSummaries(Predicate<Item> whole) {
    List<Item> sources = before.where(whole);
    List<Item> order = before.items();
    return whole.or(
        item ->
            item.retells()
                && sources.stream()
                    .filter(source -> source.scope().equals(item.scope()))
                    .anyMatch(
                        source ->
                            item.kind() == Kind.SUMMARY
                                || order.indexOf(source) < order.indexOf(item)));
  }

  /** A place of living takes the one that it replaced. */
  private Set<String> withEarlierValues(Set<String> markers) {
    Set<String> all = new TreeSet<>(markers);
    for (Item fact : before.where(item -> item.key().endsWith(" location") && item.has(markers))) {
      before.where(item -> item.key().equals(fact.key()) && !item.equals(fact)).stream()
          .filter(other -> other.scope().agent().equals(fact.scope().agent()))
          .filter(other -> markerOrder(other) < markerOrder(fact))
          .forEach(other -> all.addAll(markersIn(other.text())));
    }
    return all;
  }

  private int markerOrder(Item fact) {
    return owner.rank(markersIn(fact.text()).iterator().next());
  }

  private Optional<Item> any(Predicate<Item> test) {
    return Optional.of(before.where(test)).filter(all -> !all.isEmpty()).map(owner::pick);
  }
}
