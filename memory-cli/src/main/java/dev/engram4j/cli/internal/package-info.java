/** What the commands and the servers share. */
@NullMarked
package dev.engram4j.cli.internal;

import org.jspecify.annotations.NullMarked;
