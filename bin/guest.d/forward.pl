# forward.pl PIPE END LABEL SHARED: copies a guest's output up to the word END, a line at a time, so that the lines of
# several guests never mix. If they share the output, a last line that lacks its newline gets one.
my ($pipe, $end, $label, $shared) = @ARGV;
open(my $guest, '<:raw', $pipe) or die "$pipe: $!\n";
binmode STDOUT;
$| = 1;
while (<$guest>) {
    my $last = s/$end\n\z//;
    print $label . $_ . ($last && $shared ? "\n" : '') or exit 141 if length;
    last if $last;
}
