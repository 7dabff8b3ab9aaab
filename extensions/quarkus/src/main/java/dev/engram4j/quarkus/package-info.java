/** The beans by which Quarkus tells the memory what it does not tell a chat memory provider. */
@NullMarked
package dev.engram4j.quarkus;

import org.jspecify.annotations.NullMarked;
