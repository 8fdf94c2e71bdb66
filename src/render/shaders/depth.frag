// For shadow maps, which need only the material's coverage.
void main()
{
#ifdef ALPHA_TEST
    sample_maps();
    test_alpha(base_color().a);
#endif
}
