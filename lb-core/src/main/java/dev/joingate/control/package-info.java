/** The only writer: takes events, runs admission, publishes the table and keeps the state file. */
@NullMarked
package dev.joingate.control;

import org.jspecify.annotations.NullMarked;
