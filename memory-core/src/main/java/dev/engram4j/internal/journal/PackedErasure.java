package dev.engram4j.internal.journal;

import static dev.engram4j.internal.store.format.Packing.readNumbers;
import static dev.engram4j.internal.store.format.Packing.readTime;
import static dev.engram4j.internal.store.format.Packing.writeNumbers;
import static dev.engram4j.internal.store.format.Packing.writeTime;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Withholding;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A {@link KnownErasure} as a {@link CheckpointHead} holds it.
 *
 * @param written the serials of its withholding and its remainders, which the segments hold
 */
record PackedErasure(
    long sequence,
    Reach reach,
    boolean isOfAll,
    Set<Long> serials,
    Set<String> names,
    List<Long> written) {

  static PackedErasure of(KnownErasure known) {
    return new PackedErasure(
        known.sequence(),
        known.reach(),
        known.isOfAll(),
        known.serials(),
        known.names(),
        Stream.concat(known.withholding().stream(), known.remainders().stream())
            .map(MemoryEntry::serial)
            .toList());
  }

  /** What the state lacks was in a commit that a later erasure has taken, or restates. */
  KnownErasure in(OwnerState state) {
    List<MemoryEntry> items =
        written.stream().flatMap(serial -> state.stored(serial).stream()).toList();
    Optional<Withholding> withholding =
        items.stream().filter(Withholding.class::isInstance).map(Withholding.class::cast).findAny();
    List<MemoryEntry> remainders =
        items.stream().filter(item -> !(item instanceof Withholding)).toList();
    return new KnownErasure(sequence, reach, isOfAll, serials, names, withholding, remainders);
  }

  void writeTo(DataOutput out) throws IOException {
    out.writeLong(sequence);
    writeTime(reach.time(), out);
    writeNumbers(reach.targets(), out);
    out.writeBoolean(isOfAll);
    writeNumbers(serials.stream().sorted().toList(), out);
    out.writeInt(names.size());
    for (String name : names) {
      out.writeByte(name.length());
      out.writeBytes(name);
    }
    writeNumbers(written, out);
  }

  static PackedErasure read(ByteBuffer in) {
    return new PackedErasure(
        in.getLong(),
        new Reach(readTime(in), new HashSet<>(readNumbers(in))),
        in.get() != 0,
        Set.copyOf(readNumbers(in)),
        readNames(in),
        readNumbers(in));
  }

  private static Set<String> readNames(ByteBuffer in) {
    Set<String> names = new HashSet<>();
    for (int left = in.getInt(); left > 0; left--) {
      byte[] name = new byte[in.get()];
      in.get(name);
      names.add(new String(name, US_ASCII));
    }
    return names;
  }
}
