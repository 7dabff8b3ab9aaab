package dev.engram4j.internal.journal;

import static dev.engram4j.internal.store.format.Packing.readNumbers;
import static dev.engram4j.internal.store.format.Packing.readTime;
import static dev.engram4j.internal.store.format.Packing.writeNumbers;
import static dev.engram4j.internal.store.format.Packing.writeTime;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.spi.store.Position;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The head of a checkpoint: all that a view holds beyond its live commits. It has no memory's text
 * and no conversation's id, so no erasure but the owner's need reach it.
 *
 * @param history the commits that it covers
 * @param weight the bytes of heap that the state takes
 * @param loose the live commits that are in no segment
 * @param inWindows the serials of the slots and links that are still there
 * @param entries the {@linkplain OwnerState#bookkeeping bookkeeping}, with the segments
 * @param logged the last commit that has changed the log of erasures
 * @param lastFinished see {@link PendingErasures#lastFinished}
 */
public record CheckpointHead(
    Stamps history,
    long weight,
    long epoch,
    OwnerState.Marks marks,
    List<Long> loose,
    List<Long> inWindows,
    List<Entry> entries,
    RecentErasures recent,
    long logged,
    List<PackedErasure> erasures,
    Optional<Set<Long>> lastFinished) {

  public Position position() {
    return history.position().orElseThrow();
  }

  List<Segment> segments() {
    return entries.stream().filter(Segment.class::isInstance).map(Segment.class::cast).toList();
  }

  public byte[] toBytes() {
    return Deflated.write(this::writeTo);
  }

  private void writeTo(DataOutput out) throws IOException {
    history.writeTo(out);
    out.writeLong(weight);
    out.writeLong(epoch);
    out.writeLong(marks.lastSerial());
    writeTime(marks.lastRecorded(), out);
    out.writeLong(marks.outlinesOutdatedAt());
    writeNumbers(loose, out);
    writeNumbers(inWindows.stream().sorted().toList(), out);
    Packing.writeCommits(Map.of(0L, entries), out);
    recent.writeTo(out);
    out.writeLong(logged);
    out.writeInt(erasures.size());
    for (PackedErasure erasure : erasures) {
      erasure.writeTo(out);
    }
    out.writeBoolean(lastFinished.isPresent());
    writeNumbers(lastFinished.orElse(Set.of()), out);
  }

  static CheckpointHead fromBytes(byte[] bytes, MemoryScope owner) {
    ByteBuffer in = Deflated.read(bytes);
    return new CheckpointHead(
        Stamps.read(in),
        in.getLong(),
        in.getLong(),
        new OwnerState.Marks(in.getLong(), readTime(in), in.getLong()),
        readNumbers(in),
        readNumbers(in),
        Packing.readCommits(in, owner).firstEntry().getValue(),
        RecentErasures.read(in),
        in.getLong(),
        readErasures(in),
        in.get() == 0 ? Optional.empty() : Optional.of(Set.copyOf(readNumbers(in))));
  }

  private static List<PackedErasure> readErasures(ByteBuffer in) {
    List<PackedErasure> erasures = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      erasures.add(PackedErasure.read(in));
    }
    return erasures;
  }
}
