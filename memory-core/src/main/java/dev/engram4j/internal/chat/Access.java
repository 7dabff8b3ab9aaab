package dev.engram4j.internal.chat;

import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.memory.Recorder;

/** The parts through which turns reach owners. There is one set for the store, and one without. */
public record Access(
    OwnerCache owners,
    Recorder recorder,
    Recaller recaller,
    Requests requests,
    StoredWindows windows) {

  public Access(OwnerCache owners, Recorder recorder, Recaller recaller, Requests requests) {
    this(owners, recorder, recaller, requests, new StoredWindows(owners, requests.eraser()));
  }
}
