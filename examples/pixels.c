// Ordinary C in which RISC-V's combiners leave something to find: see docs/discovering.md.
void blend(int *out, const int *a, const int *b, int weight, int count) {
  for (int i = 0; i < count; i++)
    out[i] = (a[i] * weight + b[i] * (256 - weight) + 128) >> 8;
}

int mask_if_darker(int left, int right) { return left < right ? -1 : 0; }

unsigned green(unsigned pixel) { return (pixel & 0xff00) >> 8; }

void put_pair(unsigned char *row, unsigned short value) {
  row[0] = value >> 8;
  row[1] = value;
}
