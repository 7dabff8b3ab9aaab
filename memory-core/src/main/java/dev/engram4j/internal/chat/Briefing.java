package dev.engram4j.internal.chat;

import dev.engram4j.Recollection;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;
import java.util.Optional;

/**
 * What a turn starts with.
 *
 * @param window not yet repaired; empty if none was asked for or to be had
 * @param digest read with the window, and kept even if recall is late
 * @param recollection absent if none was asked for or to be had
 * @param since the moment of reading, so that a later erasure stops the turn
 * @param ruling what came of the message as a request to forget
 * @param notice tells the model what is missing, if anything is
 * @param startsAnew whether the conversation has started anew, and that is not stored
 */
record Briefing(
    List<SentMessage> window,
    Digest digest,
    Optional<Recollection> recollection,
    Since since,
    Optional<Ruling> ruling,
    History history,
    String notice,
    boolean startsAnew) {
  static Briefing of(List<SentMessage> window, Since since) {
    return new Briefing(
        window, Digest.NONE, Optional.empty(), since, Optional.empty(), History.NONE, "", false);
  }

  Briefing with(Optional<Recollection> found) {
    return new Briefing(window, digest, found, since, ruling, history, notice, startsAnew);
  }

  Briefing noting(String missing) {
    return new Briefing(window, digest, recollection, since, ruling, history, missing, startsAnew);
  }

  List<WindowMessage> messages() {
    return window.stream().map(SentMessage::message).toList();
  }
}
