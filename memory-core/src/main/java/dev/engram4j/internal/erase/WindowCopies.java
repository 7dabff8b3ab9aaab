package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.text.Words;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A selection's copies in one window. What goes whole leaves as an exchange, from one user's
 * message up to the next, since an answer repeats its question and roles must keep alternating.
 */
final class WindowCopies {
  /** Below this length, a text inside a longer message is likely to be chance. */
  private static final int TELLING_CHARS = 12;

  private static final Pattern ESCAPE = Pattern.compile("\\\\+[nrt]");

  final MemoryScope window;
  final Set<Slot> dropped = new HashSet<>();

  /** A replacement keeps only its text, since the details may hold what goes. */
  final Map<Slot, WindowMessage> replaced = new HashMap<>();

  private final OwnerState state;
  private final Selection selection;
  private final UnaryOperator<String> redactor;
  private final List<Episode> said;

  /** Takes a window, and those of the selection's episodes that are of its conversation. */
  WindowCopies(
      OwnerState state,
      MemoryScope window,
      Selection selection,
      List<Episode> said,
      UnaryOperator<String> redactor) {
    this.state = state;
    this.window = window;
    this.selection = selection;
    this.redactor = redactor;
    this.said = said;
  }

  /** Searches the window. A turn's message is known by that turn, and any other by its text. */
  WindowCopies find(ToolEchoes echoes) {
    Map<Slot, WindowMessage> messages = new WindowEditor(state, window).messages();
    List<Episode> whole = said.stream().filter(one -> selection.left(one).isEmpty()).toList();
    Set<String> turns =
        whole.stream()
            .filter(one -> state.holds(one.serial()))
            .map(Episode::turnId)
            .collect(toSet());
    // A retracted turn is matched by its question, since an answer such as "OK" may be any turn's.
    boolean lastOnly = selection.fate == Fate.UNSAY;
    List<Episode> questions = whole.stream().filter(one -> one.role() == Role.USER).toList();
    List<Episode> sought = questions.isEmpty() ? whole : questions;
    messages.forEach(this::mask);
    List<List<Slot>> saying = new ArrayList<>();
    for (List<Slot> exchange : exchanges(messages.keySet(), Slot::type)) {
      exchange.stream().filter(slot -> turns.contains(slot.turnId())).forEach(dropped::add);
      for (Slot slot : exchange) {
        WindowMessage message = requireNonNull(messages.get(slot));
        boolean isOfRound = !message.callIds().isEmpty() || slot.type() == WindowMessage.Type.TOOL;
        if (echoes.areIn(message)
            || (slot.episode() == 0 && isMaskedCopy(message))
            || (isOfRound && replaced.containsKey(slot))) {
          dropped.addAll(exchange);
        } else if (slot.turnId() == null && sought.stream().anyMatch(one -> says(message, one))) {
          saying.add(exchange);
        }
      }
    }
    saying.stream().skip(lastOnly ? Math.max(0, saying.size() - 1) : 0).forEach(dropped::addAll);
    replaced.keySet().removeAll(dropped);
    return this;
  }

  /** Sets the window to what is left, if any message is to be replaced. */
  void writeTo(CommitBuilder change, Set<Long> leaving, List<Episode> remainders) {
    if (replaced.isEmpty()) {
      return;
    }
    List<Slot> kept = new ArrayList<>();
    for (Slot slot : state.windows().slots(window)) {
      WindowMessage replacement = replaced.get(slot);
      if (replacement != null) {
        List<Episode> ofTurn =
            Stream.concat(
                    remainders.stream().filter(one -> one.turnId().equals(slot.turnId())),
                    Stream.ofNullable(state.episodes().bySerial().get(slot.episode())))
                .toList();
        kept.add(
            WindowEditor.newSlot(change, replacement, slot.turnId(), ofTurn)
                .storedAt(slot.second()));
      } else if (!leaving.contains(slot.serial())) {
        kept.add(slot);
      }
    }
    change.add(WindowChange.setting(window, kept));
  }

  /** Groups messages into exchanges, and leaves the system's out. */
  static <T> List<List<T>> exchanges(Collection<T> messages, Function<T, WindowMessage.Type> type) {
    List<List<T>> exchanges = new ArrayList<>();
    for (T message : messages) {
      if (type.apply(message) != WindowMessage.Type.SYSTEM) {
        if (type.apply(message) == WindowMessage.Type.USER || exchanges.isEmpty()) {
          exchanges.add(new ArrayList<>());
        }
        exchanges.get(exchanges.size() - 1).add(message);
      }
    }
    return exchanges;
  }

  private void mask(Slot slot, WindowMessage message) {
    String text = requireNonNullElse(message.text(), "");
    Role role = slot.type() == WindowMessage.Type.USER ? Role.USER : Role.ASSISTANT;
    String turnId = requireNonNullElse(slot.turnId(), "");
    String left = text;
    for (Episode episode : said) {
      Episode remainder = selection.left(episode).orElse(episode);
      boolean isItsOwn =
          slot.episode() == 0 ? says(message, episode) : slot.episode() == episode.serial();
      left = isItsOwn ? redactor.apply(left).replace(episode.text(), remainder.text()) : left;
    }
    // A message that has an episode goes the way of that, which a preview may have kept.
    boolean hasEpisode =
        slot.episode() != 0
            || state.episodes().turn(window, turnId).stream()
                .anyMatch(one -> one.text().equals(text));
    left = hasEpisode ? left : selection.mentions.mask(left, role, turnId);
    String detail = ESCAPE.matcher(requireNonNullElse(message.detail(), "")).replaceAll(" ");
    boolean mayReason =
        slot.type() == WindowMessage.Type.ASSISTANT
            && (message.callIds().isEmpty() || selection.fate == Fate.HIDE);
    boolean isMasked = !left.equals(text) && !left.equals(redactor.apply(text));
    if (isMasked
        || !selection.mentions.mask(detail, role, turnId).equals(detail)
        || (mayReason && Words.termsOf(detail).anyMatch(selection.mentions.hints()::contains))) {
      replaced.put(
          slot, WindowMessage.of(slot.type(), left.isBlank() ? Forgetting.PLACEHOLDER : left));
    }
  }

  /** A copy may have lost words that its episode has kept, and is then known by the rest. */
  private boolean isMaskedCopy(WindowMessage message) {
    String text = requireNonNullElse(message.text(), "");
    List<String> pieces = List.of(text.split(Pattern.quote(Forgetting.PLACEHOLDER), -1));
    return !selection.isWithheld
        && pieces.size() > 1
        && String.join("", pieces).length() >= TELLING_CHARS
        && said.stream()
            .filter(one -> !says(message, one))
            .anyMatch(one -> pieces.stream().allMatch(one.text()::contains));
  }

  private boolean says(WindowMessage message, Episode episode) {
    String text = redactor.apply(requireNonNullElse(message.text(), ""));
    return (episode.role() == Role.USER) == (message.type() == WindowMessage.Type.USER)
        && (episode.text().length() < TELLING_CHARS
            ? text.equals(episode.text())
            : text.contains(episode.text()));
  }
}
