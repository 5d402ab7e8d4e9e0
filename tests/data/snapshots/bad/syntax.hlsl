float4 main() : COLOR {
    return float4(1, 0, 0, 1;
}
